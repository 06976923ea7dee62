import {getPage} from '../api.js';
import {h} from '../dom.js';
import {bytes, count, plural} from '../format.js';
import {stateColumn} from '../parts/columns.js';
import {numberColumn, optionalColumn, pagedTable} from '../parts/table.js';
import {card, meter, operations} from '../parts/widgets.js';

function share({executor, partitions, memory_bytes: memory, disk_bytes: disk}) {
  const amount = ` · ${plural(partitions, 'partition')} · ${bytes(memory + disk)}`;
  return h('div', null, `Executor ${executor}`, h('span', {class: 'muted'}, amount));
}

const COLUMNS = [
  {title: 'RDD', kind: 'wide', cell: (cache) => operations(cache.name)},
  stateColumn,
  {title: 'Level', cell: (cache) => h('code', null, cache.storage_level)},
  {
    title: 'Partitions stored',
    cell: ({cached_partitions: held, partitions}) => {
      return meter(held / partitions, `${count(held)} / ${count(partitions)}`, 'succeeded');
    },
  },
  numberColumn('memory_bytes', 'Memory'),
  numberColumn('disk_bytes', 'Disk'),
  optionalColumn('evictions', 'Evicted'),
  {title: 'Where', cell: (cache) => cache.executors.map(share)},
];

export async function storagePage(app, {offset}) {
  const page = await getPage(['apps', app.id, 'storage'], {offset, order: 'desc'});
  const ifEmpty = 'No job has used a persisted RDD. Cache() and Persist() make one.';
  return card(
    'Persisted RDDs',
    {hint: 'A released one shows as it was last'},
    pagedTable(COLUMNS, page, {ifEmpty}),
  );
}
