import { parse, v5 as uuid } from 'uuid';

/** Hashes are stored permanently, so this namespace must never change. */
const NAMESPACE = parse('6f1d2c0a-8f5b-4c57-9a53-1b7e0d4a62c9');

/** The library would turn a string into the same bytes, but far more slowly. */
export const hashOf = (...parts: unknown[]): string => uuid(Buffer.from(JSON.stringify(parts)), NAMESPACE);
