import {getPage} from '../api.js';
import {h} from '../dom.js';
import {bytes, plural} from '../format.js';
import {stateColumn, tallyColumns} from '../parts/columns.js';
import {optionalColumn, pagedTable} from '../parts/table.js';
import {card, meter, notice} from '../parts/widgets.js';
import {appLink} from '../route.js';

function busy({task_seconds: used, seconds, cores}) {
  const share = Math.min(1, used / (seconds * cores) || 0);
  return meter(share, `${Math.round(100 * share)}%`);
}

export async function executorsPage(app, {offset}) {
  const page = await getPage(['apps', app.id, 'executors'], {offset});
  const logLink = (executor, text) => h('a', {href: appLink(app, ['logs'], {executor})}, text);
  const columns = [
    {title: 'Executor', cell: ({executor}) => [executor, ' · ', logLink(executor, 'log')]},
    stateColumn,
    {
      title: 'Worker',
      cell: ({worker, cores, memory}) => [
        worker ? h('code', null, worker) : 'Inside the driver',
        h('div', {class: 'note'}, `${plural(cores, 'core')} · ${bytes(memory)}`),
      ],
    },
    {title: 'Busy', cell: busy},
    optionalColumn('active', 'Active'),
    ...tallyColumns,
    optionalColumn('stored_memory_bytes', 'Cache'),
  ];
  return [
    card(
      'Executors',
      {hint: "Busy is the share of its cores' time in tasks that have ended"},
      pagedTable(columns, page, {ifEmpty: 'The application has had no executor yet.'}),
    ),
    page.rows
      .filter(({reason}) => reason)
      .map(({executor, reason}) => {
        return notice(
          'warning',
          `Executor ${executor} was removed`,
          h('pre', null, reason),
          logLink(executor, 'Read its log'),
        );
      }),
  ];
}
