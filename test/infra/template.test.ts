import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Aws, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as z from 'zod';
import { bundleFunctions } from '../../build/bundles.ts';
import { installSharp } from '../../build/sharp.ts';
import { DiscourseInstagramBridge, type DiscourseInstagramBridgeProps } from '../../infra/index.ts';
import { loadSettings } from '../../lambdas/settings/load.ts';
import { METRICS, SETTINGS_FILE, TIMEOUT_SECONDS } from '../../lambdas/settings/names.ts';
import { Assembly, arnOf } from './assembly.ts';
import { statementsOf } from './permissions.ts';

const { input: example } = loadSettings('bridge.example.yaml');
const neighbour = { ...example, name: 'neighbour' };
const outdir = mkdtempSync(join(tmpdir(), 'bridge-template-'));

let template: Template;
let assembly: Assembly;
let app: App;

beforeAll(async () => {
  await Promise.all([bundleFunctions(), installSharp()]);
  app = new App({ outdir });
  new DiscourseInstagramBridge(new Stack(app, 'Example'), 'Bridge', example);
  new DiscourseInstagramBridge(new Stack(app, 'Neighbour'), 'Elsewhere', neighbour);
  template = Template.fromJSON(app.synth().getStackByName('Example').template);
  assembly = new Assembly(outdir, 'Example');
});

afterAll(() => rmSync(outdir, { recursive: true, force: true }));

describe('the stack', () => {
  it('keeps the ledger through any change, with point-in-time recovery', () => {
    template.hasResource('AWS::DynamoDB::Table', {
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        BillingMode: 'PAY_PER_REQUEST',
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
        TimeToLiveSpecification: { AttributeName: 'expires', Enabled: true },
      },
    });
  });

  it("makes the ledger's logical id from the bridge's name, wherever the construct stands", () => {
    expect(assembly.all('AWS::DynamoDB::Table', {})).toEqual([{ id: 'Ledgerdiscourseinstagram' }]);
    expect(new Assembly(outdir, 'Neighbour').all('AWS::DynamoDB::Table', {})).toEqual([{ id: 'Ledgerneighbour' }]);
  });

  it('hands the publisher one message at a time, hidden for longer than it can run', () => {
    template.allResourcesProperties('AWS::SQS::Queue', { FifoQueue: true });
    template.hasResourceProperties('AWS::SQS::Queue', {
      VisibilityTimeout: TIMEOUT_SECONDS.publisher + 30,
      RedrivePolicy: { maxReceiveCount: 5 },
    });
    template.hasResourceProperties('AWS::Lambda::EventSourceMapping', {
      BatchSize: 1,
      FunctionName: { Ref: assembly.function('Publisher').id },
    });
  });

  it('polls each minute, with no retry by Scheduler or Lambda', () => {
    const { id } = assembly.function('Poller');
    template.hasResourceProperties('AWS::Scheduler::Schedule', {
      ScheduleExpression: 'rate(1 minute)',
      Target: { Arn: { 'Fn::GetAtt': [id, 'Arn'] }, RetryPolicy: { MaximumRetryAttempts: 0 } },
    });
    template.hasResourceProperties('AWS::Lambda::EventInvokeConfig', {
      FunctionName: { Ref: id },
      MaximumRetryAttempts: 0,
    });
  });

  it('keeps images private, behind TLS, and for two days at most', () => {
    template.hasResourceProperties('AWS::S3::Bucket', {
      BucketName: Match.absent(),
      PublicAccessBlockConfiguration: {
        BlockPublicAcls: true,
        BlockPublicPolicy: true,
        IgnorePublicAcls: true,
        RestrictPublicBuckets: true,
      },
      LifecycleConfiguration: { Rules: [{ ExpirationInDays: 2, Status: 'Enabled' }] },
    });
    template.hasResourceProperties('AWS::S3::BucketPolicy', {
      PolicyDocument: { Statement: [{ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } }] },
    });
  });

  it('runs on Node 24 and arm64, reserves no concurrency, and lets logs expire', () => {
    template.allResourcesProperties('AWS::Lambda::Function', {
      Runtime: 'nodejs24.x',
      Architectures: ['arm64'],
      ReservedConcurrentExecutions: Match.absent(),
      RecursiveLoop: Match.absent(),
      LoggingConfig: { LogGroup: Match.anyValue() },
    });
    template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 30 });
  });

  it('tells commands where it is', () => {
    const [parameter] = assembly.all('AWS::SSM::Parameter', { Name: z.string(), Value: z.string() });
    expect(parameter?.Name).toBe('/discourse-instagram/deployment');
    expect(JSON.parse(parameter?.Value ?? '')).toEqual({
      table: 'Ledgerdiscourseinstagram',
      queueUrl: expect.stringContaining('JobsQueue'),
      bucket: expect.stringContaining('MediaBucket'),
      publisher: assembly.function('Publisher').id,
    });
  });

  it('shows every metric on the dashboard', () => {
    const [dashboard] = assembly.all('AWS::CloudWatch::Dashboard', { DashboardBody: z.string() });
    for (const name of Object.keys(METRICS)) {
      expect(dashboard?.DashboardBody).toContain(`"${name}","Bridge","discourse-instagram"`);
    }
  });

  it('shares no name with another bridge in the same account', () => {
    const NAME =
      /"(?:Name|(?:Queue|Table|Bucket|Function|Role|LogGroup|Dashboard)Name)": ?(?:"[^"]+"|\{\s*"Fn::Join"[^}]+)/g;
    const names = (stack: string) => readFileSync(join(outdir, `${stack}.template.json`), 'utf8').match(NAME) ?? [];
    const theirs: string[] = names('Neighbour');
    expect(theirs).not.toEqual([]);
    expect(names('Example').filter((name) => theirs.includes(name))).toEqual([]);
  });

  it('passes cdk-nag', () => {
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  });
});

describe('the roles', () => {
  const granted = (name: string) => statementsOf(assembly, assembly.function(name).Role);
  const secret = (name: string) => arnOf('ssm', `parameter/discourse-instagram/${name}`);
  const FORUM_KEYS = ['DISCOURSE_API_KEY', 'DISCOURSE_USER_API_KEY'];

  it('carry no managed policy', () => {
    template.allResourcesProperties('AWS::IAM::Role', { ManagedPolicyArns: Match.absent() });
  });

  it("have no wildcard but the one for images' random keys", () => {
    const everything = assembly
      .all('AWS::IAM::Role', {})
      .flatMap(({ id }) => statementsOf(assembly, id))
      .flatMap(({ Action, Resource }) => [...Action, ...Resource]);
    expect(everything.filter((text) => text.includes('*'))).toEqual([expect.stringMatching(/Bucket\w+\/media\/\*$/)]);
  });

  it.each([
    ['Poller', FORUM_KEYS],
    ['Publisher', [...FORUM_KEYS, 'INSTAGRAM_TOKEN_MAIN', 'META_APP_SECRET']],
  ])('let the %s read its own secrets and no others', (name, secrets) => {
    const readable = granted(name).flatMap(({ Resource }) => Resource.filter((arn) => arn.includes(':ssm:')));
    expect(readable.sort()).toEqual(secrets.map(secret).sort());
  });

  it('let the poller do no more than record and send jobs', () => {
    const actions = granted('Poller').flatMap(({ Action }) => Action);
    expect(actions.sort()).toEqual([
      'dynamodb:GetItem',
      'dynamodb:PutItem',
      'dynamodb:Query',
      'logs:CreateLogStream',
      'logs:PutLogEvents',
      'sqs:SendMessage',
      'ssm:GetParameter',
    ]);
  });
});

describe('the assets', () => {
  const ELF_AARCH64 = 183;

  it('hold arm64 binaries, and no others', () => {
    const { asset } = assembly.function('Publisher');
    const binaries = readdirSync(asset, { recursive: true, encoding: 'utf8' }).filter((path) =>
      /\.(?:node|so[.\d]*|dylib|dll|wasm)$/.test(path),
    );
    expect(binaries.sort()).toEqual([
      expect.stringContaining('sharp-libvips-linux-arm64'),
      expect.stringContaining('sharp-linux-arm64'),
    ]);
    for (const path of binaries) {
      const binary = readFileSync(join(asset, path));
      expect([binary.toString('latin1', 1, 4), binary.readUInt16LE(18)]).toEqual(['ELF', ELF_AARCH64]);
    }
  });

  it('hold the sharp that the other tests run', () => {
    const manifest = z.object({ version: z.string() });
    const sharpIn = (folder: string) =>
      manifest.parse(JSON.parse(readFileSync(join(folder, 'node_modules/sharp/package.json'), 'utf8')));
    expect(sharpIn(assembly.function('Publisher').asset)).toEqual(sharpIn('.'));
  });

  it('leave sharp out of the poller', () => {
    expect(existsSync(join(assembly.function('Poller').asset, 'node_modules'))).toBe(false);
  });

  it.each([
    ['Example', example],
    ['Neighbour', neighbour],
  ])("hold %s's own settings, as written", (stack, input) => {
    for (const { asset } of new Assembly(outdir, stack).functions()) {
      expect(JSON.parse(readFileSync(join(asset, SETTINGS_FILE), 'utf8'))).toEqual(input);
    }
  });
});

describe('the construct', () => {
  it.each<[string, Partial<DiscourseInstagramBridgeProps>, Record<string, string>, RegExp]>([
    ['bad settings', { rules: [{}] }, {}, /rules\[0\] would publish the whole forum/],
    ['a deploy-time value', { rules: [{ tags: Aws.STACK_NAME }] }, {}, /none can be a deploy-time value/],
    ['an unknown architecture', {}, { architecture: 'sparc' }, /architecture must be one of: arm64, x64/],
  ])('refuses %s', (_, props, context, message) => {
    const stack = new Stack(new App({ outdir, context }), 'Refused');
    expect(() => new DiscourseInstagramBridge(stack, 'Bridge', { ...example, ...props })).toThrow(message);
  });
});
