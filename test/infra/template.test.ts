import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { App, Aws, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { CachePolicy } from 'aws-cdk-lib/aws-cloudfront';
import { Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { bundleFunctions } from '../../build/bundles.ts';
import { installSharp } from '../../build/sharp.ts';
import { DiscourseInstagramBridge, type DiscourseInstagramBridgeProps } from '../../infra/index.ts';
import { PublicUrl } from '../../infra/public-url.ts';
import { ENVIRONMENT, SETTINGS_FILE, TIMEOUT_SECONDS } from '../../lambdas/domain/settings/constants.ts';
import { loadSettings } from '../../lambdas/domain/settings/load.ts';
import { ACCOUNT, Assembly, arnOf } from './assembly.ts';
import { alarmsOf, watchedMetrics, widgetsOf } from './emitted.ts';
import { statementsOf } from './permissions.ts';

const { input: example } = loadSettings('bridge.example.yaml');
const neighbour = {
  ...example,
  name: 'neighbour',
  mediaDelivery: 'cloudfront',
  publisherMemory: 512,
  alerts: { email: 'admin@example.com' },
};
const outdir = mkdtempSync(join(tmpdir(), 'bridge-template-'));

let template: Template;
let assembly: Assembly;
let theirs: { template: Template; assembly: Assembly };
let app: App;

beforeAll(async () => {
  await Promise.all([bundleFunctions(), installSharp()]);
  app = new App({ outdir });
  new DiscourseInstagramBridge(new Stack(app, 'Example'), 'Bridge', example);
  const umask = process.umask(0o077);
  new DiscourseInstagramBridge(new Stack(app, 'Neighbour'), 'Elsewhere', neighbour);
  process.umask(umask);
  template = Template.fromJSON(app.synth().getStackByName('Example').template);
  assembly = new Assembly(outdir, 'Example');
  theirs = {
    template: Template.fromJSON(app.synth().getStackByName('Neighbour').template),
    assembly: new Assembly(outdir, 'Neighbour'),
  };
});

afterAll(() => rmSync(outdir, { recursive: true, force: true }));

describe('the stack', () => {
  it('keeps the ledger through any change, with point-in-time recovery', () => {
    template.hasResource('AWS::DynamoDB::Table', {
      DeletionPolicy: 'RetainExceptOnCreate',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        BillingMode: 'PAY_PER_REQUEST',
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
        TimeToLiveSpecification: { AttributeName: 'expires', Enabled: true },
      },
    });
  });

  it("makes the ledger's logical id from the bridge's name, wherever the construct is in the tree", () => {
    expect(assembly.all('AWS::DynamoDB::Table', {})).toEqual([{ id: 'Ledgerdiscourseinstagram' }]);
    expect(theirs.assembly.all('AWS::DynamoDB::Table', {})).toEqual([{ id: 'Ledgerneighbour' }]);
  });

  it('keeps the bucket under its logical id, unless a first deployment rolls back', () => {
    expect(template.findResources('AWS::S3::Bucket')).toMatchObject({
      BridgeMediaBucketD87F1A6D: { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' },
    });
  });

  it('gives the publisher `publisherMemory`, and no other function more than a new account allows', () => {
    expect(assembly.function('Publisher').MemorySize).toBe(2048);
    expect(theirs.assembly.functions().map(({ MemorySize }) => MemorySize)).toEqual([256, 512]);
    expect(theirs.assembly.function('Publisher').Environment.Variables).toHaveProperty('MALLOC_MMAP_THRESHOLD_');
  });

  it.each(['Init Error', 'Invoke Error', 'Status: timeout'])('lists Lambda’s own "%s" on the dashboard', (line) => {
    const patterns = widgetsOf(assembly).flatMap(({ query = '' }) => /@message like \/(.+?)\//.exec(query)?.[1] ?? []);
    expect(patterns.filter((pattern) => new RegExp(pattern).test(line))).toHaveLength(1);
  });

  it('gives the publisher disk for two copies each of two videos of 300 MB', () => {
    template.hasResourceProperties('AWS::Lambda::Function', {
      Description: 'The publisher of discourse-instagram',
      EphemeralStorage: { Size: 2048 },
    });
  });

  it('has no public URL, since the settings ask for none', () => {
    template.resourceCountIs('AWS::Lambda::Url', 0);
    template.resourceCountIs('AWS::Lambda::Function', 2);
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
      alarmTopic: expect.stringContaining('AlertsTopic'),
    });
  });

  it('shares no name with another bridge in the same account', () => {
    const NAME =
      /"(?:Queue|Table|Bucket|Function|Role|LogGroup|Dashboard|Alarm|Topic|)Name": ?(?:"[^"]+"|\{\s*"Fn::Join"[^}]+)/g;
    const names = JSON.stringify(theirs.template.toJSON(), (key, value) => (key === 'Dimensions' ? [] : value)).match(
      NAME,
    );
    expect(names?.length).toBeGreaterThan(10);
    expect(names?.filter((name) => !name.includes('neighbour'))).toEqual([]);
  });

  it('passes cdk-nag', () => {
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  });
});

describe('the alarms', () => {
  const alarm = (name: string) => alarmsOf(assembly).find(({ AlarmName }) => AlarmName.endsWith(`-${name}`));

  it('and the dashboard fit the free allowance', () => {
    expect(alarmsOf(assembly).length).toBeLessThanOrEqual(10);
    expect(watchedMetrics(assembly).length).toBeLessThanOrEqual(10);
    expect(widgetsOf(assembly).flatMap(({ metrics }) => metrics).length).toBeLessThanOrEqual(50);
  });

  it('are all on the dashboard', () => {
    const arns = alarmsOf(assembly).map(({ AlarmName }) => arnOf('cloudwatch', `alarm:${AlarmName}`));
    expect(widgetsOf(assembly)[0]?.alarms).toEqual(arns);
  });

  it('go to a topic to which CloudWatch may publish', () => {
    const [topic] = assembly.all('AWS::SNS::Topic', {});
    for (const { AlarmActions } of alarmsOf(assembly)) expect(AlarmActions).toEqual([topic?.id]);
    template.hasResourceProperties('AWS::SNS::Topic', { KmsMasterKeyId: Match.absent() });
    expect(assembly.all('AWS::SNS::TopicPolicy', { PolicyDocument: z.json(), Topics: z.json() })).toMatchObject([
      {
        Topics: [topic?.id],
        PolicyDocument: {
          Statement: [
            { Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
            {
              Effect: 'Allow',
              Principal: { Service: 'cloudwatch.amazonaws.com' },
              Action: 'sns:Publish',
              Resource: topic?.id,
              Condition: { StringEquals: { 'aws:SourceAccount': ACCOUNT } },
            },
          ],
        },
      },
    ]);
  });

  it('reach `alerts.email`, where there is one', () => {
    template.resourceCountIs('AWS::SNS::Subscription', 0);
    theirs.template.hasResourceProperties('AWS::SNS::Subscription', {
      Protocol: 'email',
      Endpoint: 'admin@example.com',
    });
  });

  it('each name their section of the runbook, which has no others', () => {
    const [, part = ''] = readFileSync('docs/runbook.md', 'utf8').split(/^## (?:Alarms|Upgrade)$/m);
    const sections = [...part.matchAll(/^### (\w+)$/gm)].map(([, heading = '']) => ({
      AlarmName: `discourse-instagram-${heading}`,
      AlarmDescription: expect.stringContaining(`docs/runbook.md#${heading.toLowerCase()} `),
    }));
    expect(alarmsOf(assembly)).toMatchObject(sections);
  });

  it('treat missing data as a problem only for the poller', () => {
    expect(alarmsOf(assembly).filter(({ TreatMissingData }) => TreatMissingData === 'breaching')).toMatchObject([
      { MetricName: 'PollerRuns', Statistic: 'Sum', ComparisonOperator: 'LessThanThreshold' },
    ]);
  });

  it.each(['ForumUnreadable', 'AccountStopped'])('wait for half an hour of unbroken %s', (name) => {
    expect(alarm(name)).toMatchObject({ Statistic: 'Minimum', Period: 300, EvaluationPeriods: 6 });
  });

  it.each(['JobHeldOrFailed', 'StillOnInstagram'])('keep %s steady between two counts of the jobs', (name) => {
    expect(alarm(name)).toMatchObject({ Period: 600, TreatMissingData: 'ignore' });
  });

  it('do not fire for posts that are only waiting', () => {
    for (const { MetricName } of alarmsOf(assembly)) expect(MetricName).not.toMatch(/Quota|Backlog|Review|TimeTo/);
  });
});

describe('`mediaDelivery: cloudfront`', () => {
  it('is off by default', () => {
    template.resourceCountIs('AWS::CloudFront::Distribution', 0);
    expect(assembly.function('Publisher').Environment.Variables).not.toHaveProperty(ENVIRONMENT.mediaUrl);
  });

  it('tells the publisher of a distribution that caches nothing', () => {
    expect(theirs.assembly.function('Publisher').Environment.Variables[ENVIRONMENT.mediaUrl]).toMatch(
      /^https:\/\/\w+Distribution\w+\.DomainName$/,
    );
    theirs.template.hasResourceProperties('AWS::CloudFront::Distribution', {
      DistributionConfig: {
        Origins: [{ OriginAccessControlId: Match.anyValue() }],
        DefaultCacheBehavior: {
          CachePolicyId: CachePolicy.CACHING_DISABLED.cachePolicyId,
          ViewerProtocolPolicy: 'https-only',
        },
        CacheBehaviors: [{ PathPattern: '/robots.txt', FunctionAssociations: [{ EventType: 'viewer-request' }] }],
        Logging: Match.absent(),
      },
    });
  });

  it('lets only that distribution read the bucket, and never list it', () => {
    theirs.template.hasResourceProperties('AWS::S3::BucketPolicy', {
      PolicyDocument: {
        Statement: [
          { Effect: 'Deny' },
          {
            Action: 's3:GetObject',
            Principal: { Service: 'cloudfront.amazonaws.com' },
            Condition: { StringEquals: { 'AWS:SourceArn': Match.anyValue() } },
          },
        ],
      },
    });
  });

  it('allows all crawlers in robots.txt', () => {
    const [robots] = theirs.assembly.all('AWS::CloudFront::Function', { FunctionCode: z.string() });
    expect(runInNewContext(`${robots?.FunctionCode} handler()`)).toMatchObject({
      statusCode: 200,
      body: 'User-agent: *\nAllow: /\n',
    });
  });
});

describe('the roles', () => {
  const granted = (name: string) => statementsOf(assembly, assembly.function(name).Role);
  const resourcesFor = (name: string, action: string) =>
    granted(name)
      .flatMap(({ Action, Resource }) => (Action.includes(action) ? Resource : []))
      .sort();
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

  const CHANGE_COUNT = expect.stringMatching(/\/changes\/\d+/);

  it.each([
    ['Poller', FORUM_KEYS],
    ['Publisher', [...FORUM_KEYS, 'INSTAGRAM_TOKEN_MAIN', 'META_APP_SECRET']],
  ])('let the %s read its own secrets and the count of changes, and no others', (name, secrets) => {
    expect(resourcesFor(name, 'ssm:GetParameter')).toEqual([...secrets.map(secret).sort(), CHANGE_COUNT]);
  });

  it("let the publisher replace the accounts' tokens, and no other secret", () => {
    expect(resourcesFor('Publisher', 'ssm:PutParameter')).toEqual([secret('INSTAGRAM_TOKEN_MAIN'), CHANGE_COUNT]);
    const actions = granted('Publisher').flatMap(({ Action }) => Action.filter((each) => each.startsWith('ssm:')));
    expect(new Set(actions)).toEqual(new Set(['ssm:GetParameter', 'ssm:PutParameter']));
  });

  it('let the poller do no more than record and send jobs', () => {
    const actions = granted('Poller').flatMap(({ Action }) => Action);
    expect([...new Set(actions)].sort()).toEqual([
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

  it('can be read by Lambda’s user, although they were staged under a strict umask', () => {
    const modes = theirs.assembly
      .functions()
      .flatMap(({ asset }) => readdirSync(asset, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => statSync(join(parentPath, name)).mode & 0o777);
    expect(new Set(modes)).toEqual(new Set([0o644]));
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
    ['too little memory', { publisherMemory: 256 }, {}, /publisherMemory must be a whole number from 512 to 10240/],
    ['a deploy-time value', { rules: [{ tags: Aws.STACK_NAME }] }, {}, /none can be a deploy-time value/],
    ['the settings of a server', { selfHost: { url: 'https://forum.invalid' } }, {}, /`selfHost` is for/],
    ['an unknown architecture', {}, { architecture: 'sparc' }, /architecture must be one of: arm64, x64/],
  ])('refuses %s', (_, props, context, message) => {
    const stack = new Stack(new App({ outdir, context }), 'Refused');
    expect(() => new DiscourseInstagramBridge(stack, 'Bridge', { ...example, ...props })).toThrow(message);
  });
});

it.each([
  ['eu-central-2', 'us-east-1', 1],
  [undefined, 'eu-central-2', 1],
  ['eu-central-1', 'eu-central-2', 0],
  [undefined, undefined, 0],
])('a public URL in the region %s, where cdk’s own is %s, gets %i warnings', (region, ofCommand, count) => {
  vi.stubEnv('CDK_DEFAULT_REGION', ofCommand);
  onTestFinished(() => void vi.unstubAllEnvs());
  const stack = new Stack(new App({ outdir }), 'Regional', { env: { region } });
  const code = Code.fromInline('exports.handler = () => {}');
  const lambda = new LambdaFunction(stack, 'Function', {
    code,
    runtime: Runtime.NODEJS_24_X,
    handler: 'index.handler',
  });
  const { metadata } = new PublicUrl(stack, 'Public', { lambda, paths: {} }).node;
  expect(metadata.filter(({ type }) => type === 'aws:cdk:warning').map(({ data }) => data)).toEqual(
    Array(count).fill(expect.stringContaining('no Lambda Function URLs in eu-central-2')),
  );
});
