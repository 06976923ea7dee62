import {getPage} from '../api.js';
import {h} from '../dom.js';
import {count, dateTime, shortened} from '../format.js';
import {stateColumn} from '../parts/columns.js';
import {numberColumn, pagedTable} from '../parts/table.js';
import {card} from '../parts/widgets.js';
import {appLink} from '../route.js';

const COLUMNS = [
  {
    title: 'Name',
    kind: 'wide',
    cell: (app) => [
      h('a', {class: 'strong', href: appLink(app)}, app.name),
      h('div', {class: 'note'}, app.id),
      app.error && h('div', {class: 'note bad'}, shortened(app.error, 160)),
    ],
  },
  stateColumn,
  {title: 'Started', cell: (app) => dateTime(app.started)},
  numberColumn('seconds', 'Time'),
  {
    title: 'Jobs',
    kind: 'number',
    cell: (app) => [
      count(app.jobs),
      app.failed_jobs > 0 && h('div', {class: 'note bad'}, `${count(app.failed_jobs)} failed`),
    ],
  },
  {title: 'Master', cell: (app) => h('code', null, app.master)},
];

export async function appsPage({offset}) {
  const page = await getPage(['apps'], {offset, order: 'desc'});
  const ifEmpty = "No application has run yet. Start one with 'minispark submit JOB'.";
  return card(
    'Applications',
    {hint: 'Those whose driver ran on this host'},
    pagedTable(COLUMNS, page, {ifEmpty}),
  );
}
