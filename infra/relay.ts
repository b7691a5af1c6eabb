import { RemovalPolicy, Validations } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Grant } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { ENVIRONMENT, TABLE } from '../lambdas/domain/settings/constants.ts';
import { checkRelaySettings } from '../lambdas/domain/settings/load.ts';
import type { DiscourseInstagramBridgeProps } from './bridge.ts';
import { architectureOf, BridgeFunction } from './bridge-function.ts';
import { MediaBucket } from './media-bucket.ts';
import { PublicUrl } from './public-url.ts';

/**
 * The bridge's settings. The relay reads only `name` and each account's `graphUrl`.
 * `name` is the SSM prefix of RELAY_SECRET. The relay forwards calls only to the `graphUrl` hosts,
 * or to https://graph.facebook.com if there are no `accounts`.
 */
export type InstagramRelayProps = Partial<DiscourseInstagramBridgeProps>;

/** Hosts files and forwards Graph calls, for a bridge that runs where Meta cannot reach it. */
export class InstagramRelay extends Construct {
  /** The value for each account's `relayUrl`. */
  readonly url: string;
  readonly lambda: IFunction;
  /** Holds pictures and videos until Instagram has fetched them. */
  readonly bucket: IBucket;

  constructor(scope: Construct, id: string, props: InstagramRelayProps = {}) {
    super(scope, id);
    const { name, graphUrls } = checkRelaySettings(props);

    const media = new MediaBucket(this, 'Media');
    const nonces = new Table(this, 'Nonces', {
      partitionKey: { name: TABLE.key, type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: TABLE.expires,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    Validations.of(nonces).acknowledge({ id: 'AwsSolutions-DDB3', reason: 'A nonce matters for five minutes.' });

    const { lambda, role } = new BridgeFunction(this, 'Handler', {
      bridgeName: name,
      bundle: 'relay',
      architecture: architectureOf(this, props.architecture),
      secrets: ['RELAY_SECRET'],
      environment: {
        [ENVIRONMENT.name]: name,
        [ENVIRONMENT.graphUrls]: graphUrls.join(' '),
        [ENVIRONMENT.table]: nonces.tableName,
        [ENVIRONMENT.bucket]: media.bucket.bucketName,
      },
    });
    Grant.addToPrincipal({ grantee: role, actions: ['dynamodb:PutItem'], resourceArns: [nonces.tableArn] });
    media.grantHosting(role);

    this.url = new PublicUrl(this, 'Public', { lambda, paths: { RelayUrl: '' } }).url;
    this.lambda = lambda;
    this.bucket = media.bucket;
  }
}
