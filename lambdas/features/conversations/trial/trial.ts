import { randomUUID } from 'node:crypto';
import type { Renderer } from '../../../domain/compose/renderer.ts';
import { messageOf } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { ClientDeps } from '../../../services/deps.ts';
import { fetchBotUser } from '../../../services/discourse/bot-user.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { fetchGroupMembers } from '../../../services/discourse/group-members.ts';
import { fetchMessagePosts, findMessage } from '../../../services/discourse/personal-messages.ts';
import { hasPolls } from '../../../services/discourse/polls.ts';
import { waitForRateLimit } from '../../../services/discourse/wait-for-rate-limit.ts';
import { type CheckResult, type Finding, failed, ok, unchecked } from '../../operate/doctor/finding.ts';
import * as readBack from './read-back.ts';
import { sendTrialMessage, uploadTrialPicture } from './send-trial-message.ts';
import { checkPoll, checkVoters, explainMissingPoll } from './trial-poll.ts';

/** `doctor --trial`: sends the moderators one message, and reads it back with the functions that real work uses. */

export type TrialDeps = ClientDeps & { renderer: Renderer };

export interface TrialOptions {
  /** What the other checks of `doctor` have found. */
  earlier: Finding[];
  /** Tells the person at the terminal why the trial waits. Without it, the trial waits for no vote. */
  announce?: ((text: string) => void) | undefined;
}

const WAIT_FOR_VOTE = MINUTE;

type Step<T> = AsyncGenerator<Finding, T | undefined>;

function createSteps({ clock, telemetry }: TrialDeps, { announce }: TrialOptions) {
  const report = (subject: string | null, { result, message }: CheckResult): Finding => ({
    check: 'trial',
    subject,
    result,
    message: telemetry.redactor.clean(message),
  });

  /** Gives the step's value to later steps. An error becomes a failed finding, and the value is then undefined. */
  async function* step<T>(subject: string, run: () => Promise<T>, judge?: (value: T) => CheckResult): Step<T> {
    try {
      const value = await waitForRateLimit(clock, run, () => announce?.('The forum asks for a pause.'));
      if (judge) yield report(subject, judge(value));
      return value;
    } catch (error) {
      yield report(subject, failed(messageOf(error)));
      return undefined;
    }
  }

  const check = (subject: string, run: () => Promise<CheckResult>) => step(subject, run, (result) => result);
  return { report, step, check };
}

export async function* runTrial(deps: TrialDeps, options: TrialOptions): AsyncGenerator<Finding> {
  const { report, step, check } = createSteps(deps, options);
  const forum = new Forum(deps);
  const group = deps.settings.moderators;
  if (!group) return yield report(null, unchecked('There is nobody to send the message to. Set `moderators`.'));
  const broken = options.earlier.find(({ check, result }) => result === 'failed' && ['forum', 'key'].includes(check));
  if (broken || !(await forum.hasAdminApiKey()))
    return yield report(null, unchecked(`Nothing was sent. Fix the ${broken?.check ?? 'key'} first.`));

  const known = yield* step('message', () =>
    Promise.all([fetchBotUser(deps, forum), forum.wording(), hasPolls(deps, forum)]),
  );
  if (!known) return;
  const [bot, wording, hasPoll] = known;
  const members = yield* step(
    'members',
    async () => (await fetchGroupMembers(forum, group)).filter(({ id }) => id > 0 && id !== bot.id),
    ({ length }) =>
      length > 0
        ? ok(`"${group}" has ${length === 1 ? '1 member' : `${length} members`} who can decide.`)
        : failed('GET /groups/NAME/members.json lists no person. The bridge would obey nobody.'),
  );
  const picture = yield* step('picture', () => uploadTrialPicture(forum, deps.renderer, wording));

  const id = hashOf('trial', randomUUID());
  const sent = yield* step(
    'message',
    () => sendTrialMessage(forum, { id, group, picture, hasPoll }, wording),
    ({ topicId }) => ok(`"${group}" has a test message, which needs no answer: ${forum.url}/t/${topicId}`),
  );
  if (!sent) return;

  yield* check('external id', async () => readBack.checkExternalId(await findMessage(forum, id), sent));
  const message = yield* step('topic', () => readBack.readTopic(forum, sent), readBack.checkRecipients);
  if (!message) return;
  const post = yield* step(
    'marker',
    async () => {
      const found = (await fetchMessagePosts(forum, message)).find((each) => each.id === sent.postId);
      if (found) return found;
      throw new Error('GET /t/ID/posts.json does not give the message’s post. The bridge would read no reply.');
    },
    (found) => readBack.checkMarker(found, sent, bot.id),
  );
  if (!post) return;
  if (picture) yield* check('picture', () => readBack.checkPicture(forum, post));
  yield* check('inbox', () => readBack.checkInbox(forum, post));
  yield* check('notifications', () => readBack.checkNotifications(forum));

  const poll = yield* check('poll', async () => (sent.hasPoll ? checkPoll(forum, post) : explainMissingPoll(sent)));
  if (poll?.result !== 'ok') return;
  options.announce?.(`Open ${forum.url}/t/${sent.topicId} and tap an option of the poll. This waits for one minute.`);
  const until = deps.clock.now() + (options.announce ? WAIT_FOR_VOTE : 0);
  yield* check('voters', () => checkVoters(forum, post.id, members, until));
}
