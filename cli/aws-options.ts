import { awsClientOptions } from '../lambdas/services/aws/clients.ts';

/**
 * Options for the command's AWS clients. The cdk command reads variables that the SDK ignores. They are read here in
 * cdk's order, so that a secret goes to the account and region of the stack.
 */
export function commandClientOptions(env = process.env) {
  const region = env.AWS_REGION || env.AMAZON_REGION || env.AWS_DEFAULT_REGION || env.AMAZON_DEFAULT_REGION;
  const profile = env.AWS_PROFILE || env.AWS_ACCESS_KEY_ID ? undefined : env.AWS_DEFAULT_PROFILE;
  return { ...awsClientOptions(), ...(region && { region }), ...(profile && { profile }) };
}
