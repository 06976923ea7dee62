// One partition of one stage: its attempts and their log.

import {get} from '../api.js';
import {taskColumns} from '../parts/columns.js';
import {logCard} from '../parts/log_view.js';
import {failureNotice} from '../parts/problems.js';
import {table} from '../parts/table.js';
import {badge, card, operations, pageTitle} from '../parts/widgets.js';
import {appLink} from '../route.js';

export async function taskPage(app, params, stageId, task) {
  const scope = {stage: stageId, task};
  const [stage, attempts, log] = await Promise.all([
    get(['apps', app.id, 'stages', stageId]),
    get(['apps', app.id, 'tasks'], scope),
    logCard(app, params, scope),
  ]);
  const last = attempts.findLast(({state}) => state === 'succeeded') ?? attempts.at(-1);
  if (!last) throw new Error(`Task ${task} of stage ${stageId} has not started.`);
  const trail = [
    [`Job ${stage.job}`, appLink(app, ['jobs', stage.job])],
    [`Stage ${stageId}`, appLink(app, ['stages', stageId])],
  ];
  const [, attempt, ...rest] = taskColumns(app);
  return [
    pageTitle(trail, `Task ${task}`, badge(last.state), operations(stage.name)),
    last.error &&
      failureNotice(app, `Attempt ${last.attempt} failed on executor ${last.executor}`, last.error),
    card('Attempts', {}, table([{...attempt, shown: null}, ...rest], attempts)),
    log,
  ];
}
