import {logCard} from '../parts/log_view.js';
import {field} from '../parts/widgets.js';

export function logsPage(app, params) {
  const {stage, task, executor} = params;
  const filters = ['Stage', 'Task', 'Executor'].map((name) =>
    field(params, name.toLowerCase(), name, 'number'),
  );
  return logCard(app, params, {stage, task, executor}, filters);
}
