import {get} from '../api.js';
import {h} from '../dom.js';
import {count, seconds} from '../format.js';
import {planGraphCard} from '../parts/plan_graph.js';
import {table} from '../parts/table.js';
import {badge, card, meter, notice, pageTitle} from '../parts/widgets.js';
import {appLink} from '../route.js';

const MAX_JOBS = 30;

function stepColumns(total) {
  const time = (step) =>
    step.seconds !== null && meter(step.seconds / total, seconds(step.seconds));
  return [
    {title: 'Step', cell: ({step}) => step},
    {title: 'Operator', cell: ({name}) => h('strong', null, name)},
    {title: 'Inputs', cell: ({inputs}) => inputs.join(', ')},
    {title: 'Detail', kind: 'wide', cell: ({detail}) => h('code', {class: 'detail'}, detail)},
    {title: 'Rows', kind: 'number', cell: ({rows}) => rows !== null && count(rows)},
    {title: 'Time', cell: time},
  ];
}

export async function queryPage(app, params, id) {
  const query = await get(['apps', app.id, 'queries', id]);
  const total = query.steps.reduce((sum, step) => sum + step.seconds, 0);
  const jobLink = (job) => [' ', h('a', {href: appLink(app, ['jobs', job])}, job)];
  return [
    pageTitle(
      [['Queries', appLink(app, ['queries'])]],
      `Query ${id}`,
      badge(query.state),
      !query.text && h('code', null, query.where),
      h('span', {class: 'muted'}, seconds(query.seconds)),
      query.jobs.length > 0 &&
        h('span', {class: 'muted jobs'}, '· Jobs', query.jobs.slice(-MAX_JOBS).map(jobLink)),
    ),
    query.error && notice('failed', 'Why it failed', h('pre', null, query.error)),
    query.text && card('Statement', {}, h('pre', {class: 'statement'}, query.text)),
    query.steps.length > 0 && planGraphCard(query.steps, total),
    card(
      'Operators',
      {hint: 'The rows that each gave, and its own time summed over all tasks'},
      table(stepColumns(total), query.steps, {ifEmpty: 'It failed before its plan was complete.'}),
    ),
  ];
}
