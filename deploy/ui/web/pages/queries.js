import {getPage} from '../api.js';
import {h} from '../dom.js';
import {clock, shortened} from '../format.js';
import {stateColumn} from '../parts/columns.js';
import {numberColumn, pagedTable} from '../parts/table.js';
import {card} from '../parts/widgets.js';
import {appLink} from '../route.js';

const MAX_TEXT = 200;

export async function queriesPage(app, {offset}) {
  const page = await getPage(['apps', app.id, 'queries'], {offset, order: 'desc'});
  const link = ({query}, text) => h('a', {href: appLink(app, ['queries', query])}, text);
  const name = (row) =>
    h(
      'span',
      {class: 'operations'},
      link(row, shortened(row.text ?? row.outline.replace(/ > (\w+)$/, ' › $1'), MAX_TEXT)),
      ' ',
      !row.text && h('code', null, row.where),
    );
  const columns = [
    {title: 'Query', cell: (row) => link(row, row.query)},
    {title: 'What it ran', kind: 'wide', cell: name},
    stateColumn,
    numberColumn('rows', 'Rows'),
    {title: 'Started', kind: 'number', cell: (row) => clock(row.started)},
    numberColumn('seconds', 'Time'),
  ];
  return card(
    'Queries',
    {hint: 'Of SQL and DataFrames, the last to end first'},
    pagedTable(columns, page, {ifEmpty: 'No query has ended.'}),
  );
}
