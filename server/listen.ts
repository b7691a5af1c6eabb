import { once } from 'node:events';
import type { Server } from 'node:http';
import { isIPv6 } from 'node:net';

export interface Listening {
  url: string;
  close(): Promise<void>;
}

/** Port 0 means any free port. */
export async function listen(server: Server, port = 0, host = '127.0.0.1'): Promise<Listening> {
  await once(server.listen(port, host), 'listening');
  const address = server.address();
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${typeof address === 'object' ? address?.port : port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
