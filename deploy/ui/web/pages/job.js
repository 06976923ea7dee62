import {get, getPage} from '../api.js';
import {h} from '../dom.js';
import {seconds} from '../format.js';
import {stageColumns} from '../parts/columns.js';
import {jobGraphCard} from '../parts/job_graph.js';
import {failureNotice} from '../parts/problems.js';
import {pagedTable} from '../parts/table.js';
import {timelineCard} from '../parts/timeline_view.js';
import {badge, card, operations, pageTitle} from '../parts/widgets.js';
import {appLink} from '../route.js';

export async function jobPage(app, params, id) {
  const {offset, sort, order} = params;
  const [job, stages, timeline] = await Promise.all([
    get(['apps', app.id, 'jobs', id]),
    getPage(['apps', app.id, 'stages'], {job: id, offset, sort, order}),
    timelineCard(app, params, {job: id}),
  ]);
  return [
    pageTitle(
      [['Jobs', appLink(app)]],
      `Job ${id}`,
      badge(job.state),
      operations(job.name),
      h('span', {class: 'muted'}, seconds(job.seconds)),
    ),
    job.error && failureNotice(app, 'Why it failed', job.error, job.failed_task),
    jobGraphCard(app, job),
    timeline,
    card(
      'Stages',
      {},
      pagedTable(stageColumns(app), stages, {params, ifEmpty: 'It ran no stage.'}),
    ),
  ];
}
