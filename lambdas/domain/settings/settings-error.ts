/** Bad settings or usage. The message is ready for the user. */
export class SettingsError extends Error {
  override name = 'SettingsError';
}
