import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import { Grant, type IRole } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { MEDIA_PREFIX } from '../lambdas/domain/settings/constants.ts';

/** A private bucket from which Meta's crawler fetches each picture or video by a secret URL. */
export class MediaBucket extends Construct {
  readonly bucket: Bucket;

  constructor(scope: Construct, id: string) {
    super(scope, id);

    // CloudFormation generates a name with no dots. S3's wildcard certificate does not cover a name with dots.
    this.bucket = new Bucket(this, 'Bucket', {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      lifecycleRules: [{ expiration: Duration.days(2), abortIncompleteMultipartUploadAfter: Duration.days(1) }],
      // Deleting the stack would fail on one leftover image. A retained bucket empties itself and costs nothing.
      // Only a first deployment that rolls back deletes the bucket.
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });

    Validations.of(this.bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason: 'It holds short-lived copies of images that are about to be public. Access logs would outlast them.',
    });
  }

  /** A presigned URL has the permissions of its signer, so the role also needs GetObject. */
  grantHosting(role: IRole): void {
    Grant.addToPrincipal({
      grantee: role,
      actions: ['s3:PutObject', 's3:GetObject', 's3:DeleteObject', 's3:AbortMultipartUpload'],
      resourceArns: [this.bucket.arnForObjects(`${MEDIA_PREFIX}*`)],
    });
    Validations.of(role).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason: `Images are stored under random keys, so the role names their prefix: ${MEDIA_PREFIX}*.`,
    });
  }
}
