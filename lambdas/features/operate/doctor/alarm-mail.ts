import { BridgeError, toServiceError } from '../../../domain/errors.ts';
import { type CheckResult, ok, unchecked, warning } from './finding.ts';

export interface EmailSubscription {
  address: string;
  isConfirmed: boolean;
}

/** The SNS topic of a deployed bridge's alarms. */
export interface AlarmTopic {
  /** Undefined if release 0.1 deployed the stack. */
  arn: string | undefined;
  listSubscriptions(arn: string): Promise<EmailSubscription[]>;
}

export async function checkAlarmMail(email: string, { arn, listSubscriptions }: AlarmTopic): Promise<CheckResult> {
  if (!arn) return unchecked('An earlier release deployed the stack. Run `npx cdk deploy`.');
  const subscriptions = await listSubscriptions(arn).catch(toServiceError);
  if (subscriptions instanceof BridgeError)
    return unchecked(`The alarms’ subscriptions could not be listed: ${subscriptions.message}`);

  const own = subscriptions.filter(({ address }) => address.toLowerCase() === email.toLowerCase());
  if (own.some(({ isConfirmed }) => isConfirmed)) return ok('The address is confirmed, and gets the alarms.');
  const cause =
    own.length > 0
      ? 'It is not confirmed. Follow the link in the mail from AWS Notifications, which may be in the spam folder.'
      : 'AWS drops an address that is not confirmed within 48 hours. If the address is new in the settings, run `npx cdk deploy`.';
  const region = arn.split(':')[3];
  const command = `aws sns subscribe --region ${region} --topic-arn ${arn} --protocol email --notification-endpoint "${email}"`;
  return warning(`No alarm reaches this address. ${cause} To send the confirmation mail again: ${command}`);
}
