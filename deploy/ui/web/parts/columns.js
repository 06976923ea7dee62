// The columns that several pages share.

import {h} from '../dom.js';
import {bytes, clock, plural, seconds, shortened} from '../format.js';
import {appLink, taskLink} from '../route.js';
import {titleOf} from './problems.js';
import {numberColumn, optionalColumn} from './table.js';
import {badge, operations, progress} from './widgets.js';

export const stateColumn = {title: 'State', cell: (row) => badge(row.state)};

/** Bytes, and rows below them. A collection has rows but no bytes. */
function volumeColumn(name, title) {
  const [size, rows] = [`${name}_bytes`, `${name}_rows`];
  const cell = (row) => [
    row[size] > 0 && h('div', null, bytes(row[size])),
    row[rows] > 0 && h('div', {class: row[size] > 0 && 'note'}, plural(row[rows], 'row')),
    !row[size] && !row[rows] && h('span', {class: 'none'}, '–'),
  ];
  return {title, kind: 'number', cell, sort: size, shown: (row) => row[size] + row[rows] > 0};
}

const volumeColumns = [
  volumeColumn('input', 'Input'),
  volumeColumn('shuffle_read', 'Shuffle in'),
  volumeColumn('shuffle_write', 'Shuffle out'),
  volumeColumn('output', 'Output'),
  optionalColumn('spill_bytes', 'Spill', {sort: 'spill_bytes'}),
];

export function executorColumn(app) {
  const cell = ({executor}) => {
    return h('a', {href: appLink(app, ['logs'], {executor}), title: 'Its log'}, executor);
  };
  return {title: 'Executor', cell, sort: 'executor'};
}

/** What the attempts on one executor add up to. */
export const tallyColumns = [
  numberColumn('succeeded', 'Succeeded'),
  optionalColumn('failed_attempts', 'Failed'),
  numberColumn('task_seconds', 'Task time'),
  numberColumn('cpu_seconds', 'CPU'),
  ...volumeColumns,
  optionalColumn('peak_memory', 'Peak memory'),
];

export function stageColumns(app) {
  const link = (stage) => appLink(app, ['stages', stage.stage]);
  const name = (stage) => [
    operations(stage.name, link(stage)),
    stage.findings.map((each) => h('span', {class: 'tag', title: each.text}, titleOf(each))),
  ];
  return [
    {title: 'Stage', cell: (stage) => h('a', {href: link(stage)}, stage.stage)},
    {title: 'Operations', kind: 'wide', cell: name},
    stateColumn,
    {title: 'Tasks', cell: progress},
    numberColumn('seconds', 'Time', {sort: 'seconds'}),
    ...volumeColumns.map((column) => ({...column, sort: null})),
  ];
}

export function taskColumns(app) {
  const link = (task) => taskLink(app, task.stage, task.task);
  const sorted = (key, title) => optionalColumn(key, title, {sort: key});
  const hasLocality = (task) => task.locality && task.locality !== 'any';
  const error = (task) =>
    task.error &&
    h('a', {class: 'bad', href: link(task)}, shortened(task.error.split('\n')[0], 120));
  return [
    {title: 'Task', cell: (task) => h('a', {href: link(task), title: 'Its log'}, task.task)},
    {title: 'Attempt', cell: (task) => task.attempt, shown: (task) => task.attempt > 0},
    stateColumn,
    executorColumn(app),
    {title: 'Locality', cell: (task) => task.locality, shown: hasLocality},
    {title: 'Started', kind: 'number', cell: (task) => clock(task.started), sort: 'started'},
    {title: 'Time', kind: 'number', cell: (task) => seconds(task.seconds), sort: 'seconds'},
    sorted('cpu_seconds', 'CPU'),
    sorted('queue_seconds', 'Queued'),
    ...volumeColumns,
    sorted('peak_memory', 'Peak memory'),
    {title: 'Error', kind: 'wide', cell: error, shown: (task) => task.error},
  ];
}
