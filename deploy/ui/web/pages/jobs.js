// An application's first page: what went wrong, what looks wrong, and its jobs.

import {getPage} from '../api.js';
import {h} from '../dom.js';
import {clock, count} from '../format.js';
import {stateColumn} from '../parts/columns.js';
import {failureNotice, findingNotices} from '../parts/problems.js';
import {numberColumn, pagedTable} from '../parts/table.js';
import {card, choice, notice, operations, progress} from '../parts/widgets.js';
import {appLink} from '../route.js';

const MAX_FINDINGS = 5;

function columns(app) {
  const link = (job) => appLink(app, ['jobs', job.job]);
  const stages = ({stages: own, skipped_stages: skipped}) => [
    count(own.length),
    skipped.length > 0 && h('span', {class: 'muted'}, ` + ${count(skipped.length)} skipped`),
  ];
  return [
    {title: 'Job', cell: (job) => h('a', {href: link(job)}, job.job)},
    {title: 'Action', kind: 'wide', cell: (job) => operations(job.name, link(job))},
    {title: 'Group', cell: (job) => job.group, shown: (job) => job.group},
    stateColumn,
    {title: 'Stages', cell: stages},
    {title: 'Tasks', cell: progress},
    {title: 'Started', kind: 'number', cell: (job) => clock(job.started)},
    numberColumn('seconds', 'Time'),
  ];
}

function failure(app, job) {
  if (app.state === 'lost') {
    return notice(
      'failed',
      'The driver ended without a word',
      h(
        'p',
        null,
        'It crashed or was killed. These pages show what it had recorded by then. ',
        h('a', {href: appLink(app, ['logs'])}, 'Read its log'),
      ),
    );
  }
  return [
    app.error &&
      app.error !== job?.error &&
      failureNotice(
        app,
        `The application ${app.state === 'killed' ? 'was killed' : 'failed'}`,
        app.error,
      ),
    job?.error && failureNotice(app, `Job ${job.job} failed`, job.error, job.failed_task),
  ];
}

export async function jobsPage(app, params) {
  const jobs = ['apps', app.id, 'jobs'];
  const [page, failed, findings] = await Promise.all([
    getPage(jobs, {offset: params.offset, state: params.state, order: 'desc'}),
    getPage(jobs, {state: 'failed', order: 'desc', limit: 1}),
    getPage(['apps', app.id, 'findings'], {limit: MAX_FINDINGS}),
  ]);
  const tools = choice(params, 'state', [
    ['', 'All'],
    ['running', 'Running'],
    ['failed', 'Failed'],
  ]);
  return [
    failure(app, failed.rows[0]),
    findingNotices(app, findings.rows),
    findings.total > MAX_FINDINGS &&
      h(
        'p',
        null,
        h(
          'a',
          {href: appLink(app, ['stages'])},
          `${findings.total - MAX_FINDINGS} more findings are marked in the list of stages`,
        ),
      ),
    card(
      'Jobs',
      {hint: 'The latest first', tools},
      pagedTable(columns(app), page, {
        ifEmpty: params.state ? `No job is in that state.` : 'No job has started.',
      }),
    ),
  ];
}
