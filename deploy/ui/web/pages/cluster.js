import {get} from '../api.js';
import {h} from '../dom.js';
import {bytes, count, plural} from '../format.js';
import {stateColumn} from '../parts/columns.js';
import {numberColumn, table} from '../parts/table.js';
import {card, empty, meter, stats} from '../parts/widgets.js';
import {appLink} from '../route.js';

function usage(total, free, format) {
  return meter((total - free) / total, `${format(total - free)} of ${format(total)}`);
}

const WORKER_COLUMNS = [
  {title: 'Worker', cell: (worker) => h('code', null, worker.address)},
  {...stateColumn, shown: (worker) => worker.state},
  {title: 'Process', cell: (worker) => worker.pid},
  {title: 'Cores in use', cell: (worker) => usage(worker.cores, worker.free_cores, count)},
  {title: 'Memory in use', cell: (worker) => usage(worker.memory, worker.free_memory, bytes)},
  {
    title: 'Executors',
    kind: 'wide',
    cell: (worker) =>
      worker.executors.map(({app, id, cores}) => {
        return h(
          'div',
          null,
          h('a', {href: appLink({id: app}, ['executors'])}, `Executor ${id} of ${app}`),
          h('span', {class: 'muted'}, ` · ${plural(cores, 'core')}`),
        );
      }),
  },
];

const APP_COLUMNS = [
  {
    title: 'Name',
    kind: 'wide',
    cell: (app) => [
      h('a', {class: 'strong', href: appLink(app)}, app.name),
      h('div', {class: 'note'}, app.id),
    ],
  },
  stateColumn,
  numberColumn('executors', 'Executors'),
];

export async function clusterPage() {
  let cluster;
  try {
    cluster = await get(['cluster']);
  } catch (error) {
    if (error.status === 0 || error.status === 401) throw error;
    return card('Cluster', {}, empty(error.message));
  }
  const sum = (key) => cluster.workers.reduce((total, worker) => total + worker[key], 0);
  return [
    stats([
      ['Master', h('code', null, cluster.master), `process ${cluster.master_pid}`],
      ['Workers', count(cluster.workers.length)],
      ['Cores', count(sum('cores')), `${count(sum('free_cores'))} free`],
      ['Memory', bytes(sum('memory')), `${bytes(sum('free_memory'))} free`],
    ]),
    card('Workers', {}, table(WORKER_COLUMNS, cluster.workers, {ifEmpty: 'No worker has joined.'})),
    card(
      'Running applications',
      {},
      table(APP_COLUMNS, cluster.apps, {ifEmpty: 'No application is running.'}),
    ),
  ];
}
