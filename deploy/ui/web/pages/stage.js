import {get, getPage} from '../api.js';
import {histogram} from '../charts/histogram.js';
import {h} from '../dom.js';
import {bytes, count, formatOf, micros, plural, seconds} from '../format.js';
import {executorColumn, tallyColumns, taskColumns} from '../parts/columns.js';
import {failureNotice, findingNotices} from '../parts/problems.js';
import {pagedTable, table} from '../parts/table.js';
import {timelineCard} from '../parts/timeline_view.js';
import {badge, card, choice, operations, pageTitle, stats} from '../parts/widgets.js';
import {appLink, taskLink} from '../route.js';

const QUANTILES = {min: 'Min', p25: '25%', median: 'Median', p75: '75%', max: 'Max'};
const STATES = [
  ['', 'All'],
  ['running', 'Running'],
  ['failed', 'Failed'],
];

function totals(stage) {
  const volume = (name, label) => {
    const [size, rows] = [stage[`${name}_bytes`], stage[`${name}_rows`]];
    if (size === 0) return rows > 0 && [label, plural(rows, 'row')];
    return [label, bytes(size), rows > 0 && plural(rows, 'row')];
  };
  const cached = stage.cache_memory_bytes + stage.cache_disk_bytes;
  const onCpu =
    stage.cpu_seconds > 0 &&
    `${Math.round((100 * stage.cpu_seconds) / stage.task_seconds)}% on the CPU`;
  return stats([
    ['Time', seconds(stage.seconds)],
    [
      'Tasks done',
      `${count(stage.succeeded)} of ${count(stage.tasks)}`,
      stage.failed_attempts > 0 &&
        h('span', {class: 'bad'}, plural(stage.failed_attempts, 'failed attempt')),
    ],
    ['Time in tasks', seconds(stage.task_seconds), onCpu],
    volume('input', 'Input'),
    cached > 0 && ['From the cache', bytes(cached)],
    volume('shuffle_read', 'Shuffle in'),
    volume('shuffle_write', 'Shuffle out'),
    volume('output', 'Output'),
    volume('spill', 'Spill'),
  ]);
}

function spread(app, stage) {
  const columns = [
    {title: 'Metric', kind: 'wide', cell: (row) => row.title},
    ...Object.entries(QUANTILES).map(([key, title]) => ({
      title,
      kind: 'number',
      cell: (row) => formatOf(row.metric)(row[key]),
    })),
    {
      title: 'Max in',
      cell: ({max_task: task}) => h('a', {href: taskLink(app, stage.stage, task)}, `task ${task}`),
    },
  ];
  return h(
    'div',
    {class: 'side-by-side'},
    card('Spread over tasks', {}, table(columns, stage.spreads)),
    h(
      'div',
      null,
      card('Tasks by time', {}, histogram(stage.micros_histogram, micros)),
      stage.max_task_bytes > 0 &&
        card(
          'Tasks by size',
          {hint: 'Bytes read, or else written'},
          histogram(stage.bytes_histogram, bytes),
        ),
    ),
  );
}

export async function stagePage(app, params, id) {
  const {offset, sort, order, state} = params;
  const [stage, tasks, timeline] = await Promise.all([
    get(['apps', app.id, 'stages', id]),
    getPage(['apps', app.id, 'tasks'], {stage: id, offset, sort, order, state, limit: 25}),
    timelineCard(app, params, {stage: id}),
  ]);
  const culprit = stage.state !== 'running' && stage.failed_task;
  const tools = choice(params, 'state', STATES);
  return [
    pageTitle(
      [[`Job ${stage.job}`, appLink(app, ['jobs', stage.job])]],
      `Stage ${id}`,
      badge(stage.state),
      operations(stage.name),
      h('a', {class: 'button', href: appLink(app, ['logs'], {stage: id})}, 'Its log'),
    ),
    culprit && failureNotice(app, `Task ${culprit.task} failed`, culprit.error, culprit),
    findingNotices(app, stage.findings),
    totals(stage),
    timeline,
    stage.succeeded > 1 && spread(app, stage),
    card(
      'Tasks',
      {hint: "A task's number is its partition", tools},
      pagedTable(taskColumns(app), tasks, {params, ifEmpty: 'There is no such task.'}),
    ),
    stage.executors.length > 1 &&
      card('By executor', {}, table([executorColumn(app), ...tallyColumns], stage.executors)),
  ];
}
