import {getPage} from '../api.js';
import {h} from '../dom.js';
import {pagedTable} from '../parts/table.js';
import {card} from '../parts/widgets.js';
import {appLink} from '../route.js';

// As text, since a 64-bit total does not fit a JavaScript number.
function grouped(value) {
  return /^-?\d+$/.test(value) ? BigInt(value).toLocaleString('en-US') : value;
}

export async function accumulatorsPage(app, {offset}) {
  const page = await getPage(['apps', app.id, 'accumulators'], {offset});
  const step = ({job, value}) => {
    return h(
      'span',
      {class: 'chip'},
      h('a', {href: appLink(app, ['jobs', job])}, `job ${job}`),
      ': ',
      grouped(value),
    );
  };
  const columns = [
    {
      title: 'Name',
      cell: ({name, accumulator}) =>
        name ?? h('span', {class: 'muted'}, `Accumulator ${accumulator}`),
    },
    {title: 'Made at', cell: ({where}) => h('code', null, where)},
    {title: 'Value', kind: 'number', cell: ({value}) => h('strong', null, grouped(value))},
    {title: 'After each of the last jobs', kind: 'wide', cell: ({history}) => history.map(step)},
  ];
  return card(
    'Accumulators',
    {hint: 'As of the last job that added to each'},
    pagedTable(columns, page, {ifEmpty: 'No job has added to an accumulator.'}),
  );
}
