import {getPage} from '../api.js';
import {h} from '../dom.js';
import {stageColumns} from '../parts/columns.js';
import {pagedTable} from '../parts/table.js';
import {card} from '../parts/widgets.js';
import {appLink} from '../route.js';

export async function stagesPage(app, params) {
  const {offset, sort, order = 'desc'} = params;
  const page = await getPage(['apps', app.id, 'stages'], {offset, sort, order});
  const columns = stageColumns(app).toSpliced(1, 0, {
    title: 'Job',
    cell: ({job}) => h('a', {href: appLink(app, ['jobs', job])}, job),
  });
  return card(
    'Stages',
    {hint: !sort && 'The latest first'},
    pagedTable(columns, page, {params, ifEmpty: 'No stage has started.'}),
  );
}
