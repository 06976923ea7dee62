// Searchable log lines.

import {get} from '../api.js';
import {h} from '../dom.js';
import {clock, plural} from '../format.js';
import {appLink, taskLink} from '../route.js';
import {pager} from './table.js';
import {card, choice, empty, field, notice} from './widgets.js';

const LINES = 500;
const LEVELS = [
  ['', 'All'],
  ['printed', 'Printed'],
  ['warning', 'Warnings'],
  ['error', 'Errors'],
];

function marked(text, wanted) {
  if (!wanted) return text;
  const pattern = new RegExp(`(${wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  return text.split(pattern).map((part, i) => (i % 2 ? h('mark', null, part) : part));
}

function source(app, {executor, stage, task, attempt}, ofOneTask) {
  if (task === null) {
    if (executor === null) return 'driver';
    return h('a', {href: appLink(app, ['logs'], {executor})}, `executor ${executor}`);
  }
  if (ofOneTask) return `attempt ${attempt}`;
  return h(
    'a',
    {href: taskLink(app, stage, task), title: `Attempt ${attempt}, on executor ${executor}`},
    `stage ${stage} task ${task}`,
  );
}

/** `scope` may name a stage, a task and an executor. The last lines show first. */
export async function logCard(app, params, scope, extraTools) {
  const {q, level, offset} = params;
  const log = await get(['apps', app.id, 'logs'], {...scope, q, level, offset, limit: LINES});
  const ofOneTask = scope.stage !== undefined && scope.task !== undefined;
  const rows = log.lines.map((line) =>
    h(
      'tr',
      {'data-level': line.level},
      h('td', {class: 'muted'}, clock(line.time)),
      h('td', {class: 'level'}, line.level),
      h('td', {class: 'muted'}, source(app, line, ofOneTask)),
      h('td', {class: 'text'}, marked(line.text, q)),
    ),
  );
  const tools = [field(params, 'q', 'Search'), extraTools, choice(params, 'level', LEVELS)];
  return [
    card(
      'Log',
      {hint: plural(log.total, 'line'), tools},
      pager({...log, limit: LINES}),
      rows.length ? h('table', {class: 'log'}, h('tbody', null, rows)) : empty('No line matches.'),
    ),
    log.problems.map(({text}) => notice('warning', 'Some lines are missing', h('p', null, text))),
  ];
}
