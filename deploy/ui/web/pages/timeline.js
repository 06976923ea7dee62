import {timelineCard} from '../parts/timeline_view.js';
import {button} from '../parts/widgets.js';

export function timelinePage(app, params) {
  return timelineCard(
    app,
    params,
    {},
    button(`api/apps/${app.id}/trace`, 'Download for Perfetto', {download: true}),
  );
}
