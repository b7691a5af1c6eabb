/** The dashboard's Logs Insights queries. As custom metrics, each value of these breakdowns would be billed. */

export const COUNT_QUERIES: Record<string, string[]> = {
  'Posts by outcome': [
    'filter message = "job" and state in ["published", "skipped", "failed", "held", "removed"]',
    'stats count_distinct(job) as posts by state',
    'sort posts desc',
  ],
  'Errors by class': [
    'filter message = "failure"',
    'stats count(*) as errors, latest(reason) as latestReason by class',
    'sort errors desc',
  ],
};

const latest = (filter: string, fields: string) => [
  `filter ${filter}`,
  'sort @timestamp desc',
  'limit 50',
  `display @timestamp, ${fields}`,
];

export const LIST_QUERIES: Record<string, string[]> = {
  'Latest failures': latest('message = "job" and state in ["failed", "held"]', 'account, postId, state, reason, job'),
  'Latest changes to jobs': latest('message = "job"', 'account, postId, state, reason, job'),
  // Lambda itself reports a crash or a timeout, in plain text.
  'Latest warnings, errors and crashes': latest(
    'level in ["WARN", "ERROR"] or @message like /Init Error|Invoke Error|Uncaught Exception|Status: (timeout|error)/',
    'job, class, reason, error, stack, endpoint, status, code, subcode, traceId, @message',
  ),
  'Calls to the forum, Instagram and AWS': [
    'filter message = "call"',
    'stats count(*) as calls, pct(durationMs, 95) as p95Ms by callee, endpoint, status, code',
    'sort calls desc',
  ],
};
