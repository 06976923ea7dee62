// Tables. A column is {title, cell(row)}, with perhaps:
//   kind:  "number" to align right, or "wide" to take the room that is left
//   sort:  the API's key for sorting by it
//   shown: whether a row needs it. Unless some row does, the column is left out.

import {h} from '../dom.js';
import {count, formatOf} from '../format.js';
import {amended} from '../route.js';
import {empty} from './widgets.js';

/** The column of one of the API's numbers. */
export function numberColumn(key, title, extra = {}) {
  const cell = (row) => (row[key] ? formatOf(key)(row[key]) : h('span', {class: 'none'}, '–'));
  return {title, kind: 'number', cell, ...extra};
}

/** Likewise, but left out if it is 0 throughout. */
export function optionalColumn(key, title, extra = {}) {
  return numberColumn(key, title, {shown: (row) => row[key] > 0, ...extra});
}

function heading(column, params) {
  if (!column.sort || !params) return h('th', {class: column.kind}, column.title);
  const active = params.sort === column.sort;
  const descending = active && params.order === 'desc';
  const href = amended({sort: column.sort, order: descending ? 'asc' : 'desc', offset: null});
  return h(
    'th',
    {class: column.kind, 'aria-sort': active && (descending ? 'descending' : 'ascending')},
    h('a', {href}, column.title),
  );
}

/** With the page's `params`, its columns can be sorted by. */
export function table(columns, rows, {params, ifEmpty} = {}) {
  if (rows.length === 0) return empty(ifEmpty);
  const shown = columns.filter((column) => !column.shown || rows.some(column.shown));
  return h(
    'div',
    {class: 'scroll'},
    h(
      'table',
      null,
      h(
        'thead',
        null,
        h(
          'tr',
          null,
          shown.map((column) => heading(column, params)),
        ),
      ),
      h(
        'tbody',
        null,
        rows.map((row) => {
          return h(
            'tr',
            null,
            shown.map((column) => h('td', {class: column.kind}, column.cell(row))),
          );
        }),
      ),
    ),
  );
}

/** Nothing if all fits on one page. */
export function pager({total, offset, limit}) {
  if (offset === 0 && total <= limit) return null;
  const step = (text, to, possible) => {
    return h('a', {class: 'button', href: possible && amended({offset: to})}, text);
  };
  const end = Math.min(total, offset + limit);
  return h(
    'footer',
    {class: 'pager'},
    h(
      'span',
      {class: 'muted'},
      `${count(Math.min(end, offset + 1))}–${count(end)} of ${count(total)}`,
    ),
    step('First', 0, offset > 0),
    step('Previous', Math.max(0, offset - limit), offset > 0),
    step('Next', end, end < total),
    step('Last', Math.floor((total - 1) / limit) * limit, end < total),
  );
}

/** For what `getPage` gave. */
export function pagedTable(columns, page, options) {
  return [table(columns, page.rows, options), pager(page)];
}
