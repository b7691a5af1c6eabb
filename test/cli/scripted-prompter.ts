import type { Prompter } from '../../cli/prompts.ts';

/** Gives the answers in order, and collects what is said in `told`. Without answers, nobody can be asked. */
export function scriptedPrompter(answers: unknown[] | undefined, told: string[]): Prompter {
  const tell = (text: string) => void told.push(text);
  const answer = (type: string) => async (question: string) => {
    const next = answers?.shift();
    if (typeof next !== type) throw new Error(`No ${type} answers: ${question}`);
    tell(question);
    return next;
  };
  const ask = {
    text: async (question, suggestion = '') => (await answer('string')(question)) || suggestion,
    secret: answer('string'),
    confirm: answer('boolean'),
    choose: answer('string'),
    chooseSeveral: async (question, choices) =>
      (await answer('object')(question)).map((wanted) => choices.find(({ label }) => label === wanted).value),
  };
  return { ask: answers && ask, tell, warn: tell, progress: (_label, work) => work() };
}
