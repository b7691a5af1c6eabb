import { Duration, RemovalPolicy, Size, Stack, Validations } from 'aws-cdk-lib';
import { Grant, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { MEMORY_MB, parameterName, type SecretName, TIMEOUT_SECONDS } from '../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { type AssetContents, stageAsset } from './asset.ts';
import { ARCHITECTURES, type ArchitectureName, type FunctionName } from './dist.ts';

export interface BridgeFunctionProps extends AssetContents {
  /** The bridge's name, under which its secrets are kept. */
  readonly bridgeName: string;
  /** Which bundle runs. It also decides the timeout. */
  readonly bundle: FunctionName;
  /** Replaces the bundle's default memory. */
  readonly memoryMb?: number;
  /** Where the table, queue and bucket are. Never a secret. */
  readonly environment: Record<string, string>;
  /** The only secrets that the function may read. They need not exist yet. */
  readonly secrets: SecretName[];
}

export function architectureOf(scope: Construct, prop: ArchitectureName | undefined): ArchitectureName {
  const wanted: unknown = prop ?? scope.node.tryGetContext('architecture') ?? 'arm64';
  const architecture = ARCHITECTURES.find((name) => name === wanted);
  if (!architecture) throw new SettingsError(`architecture must be one of: ${ARCHITECTURES.join(', ')}`);
  return architecture;
}

/** A function with its own log group and role. At first the role can only write those logs and read its secrets. */
export class BridgeFunction extends Construct {
  readonly lambda: LambdaFunction;
  readonly logs: LogGroup;
  readonly role: Role;
  readonly #bridgeName: string;

  constructor(scope: Construct, id: string, props: BridgeFunctionProps) {
    super(scope, id);
    const { bridgeName, bundle, architecture, environment, secrets } = props;
    this.#bridgeName = bridgeName;

    this.logs = new LogGroup(this, 'Logs', {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    });

    // CDK's default role may write to every log group in the account.
    this.role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    this.logs.grantWrite(this.role);

    this.#grantParameters('ssm:GetParameter', secrets);

    // No reserved concurrency: a new AWS account has none to reserve.
    this.lambda = new LambdaFunction(this, 'Function', {
      description: `The ${bundle} of ${bridgeName}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: architecture === 'x64' ? Architecture.X86_64 : Architecture.ARM_64,
      code: stageAsset(this, bundle, props),
      handler: 'index.handler',
      memorySize: props.memoryMb ?? MEMORY_MB[bundle],
      // The publisher repacks two videos at a time, and holds two copies of each, of up to 300 MB.
      ephemeralStorageSize: bundle === 'publisher' ? Size.gibibytes(2) : undefined,
      timeout: Duration.seconds(TIMEOUT_SECONDS[bundle]),
      logGroup: this.logs,
      role: this.role,
      environment,
    });
    Validations.of(this.lambda).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'The bundles are built for Node 24 and tested on it. The runtime moves when they do.',
    });
  }

  /** Lets the function overwrite these secrets, which it does when it refreshes a token. */
  grantReplace(secrets: SecretName[]): void {
    this.#grantParameters('ssm:PutParameter', secrets);
  }

  /** Lets the function use the counts that show a restored ledger. */
  grantChangeCounts(action: 'ssm:GetParameter' | 'ssm:PutParameter', accountIds: string[]): void {
    this.#grantParameters(
      action,
      accountIds.map((id) => `changes/${id}` as const),
    );
  }

  /** Any principal in the account may use SSM's AWS managed key through SSM, so no KMS grant is needed. */
  #grantParameters(action: string, secrets: (SecretName | `changes/${string}`)[]): void {
    const resourceArns = secrets.map((secret) =>
      Stack.of(this).formatArn({ service: 'ssm', resource: `parameter${parameterName(this.#bridgeName, secret)}` }),
    );
    Grant.addToPrincipal({ grantee: this.role, actions: [action], resourceArns });
  }
}
