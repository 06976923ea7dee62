import {get} from '../api.js';
import {h} from '../dom.js';
import {table} from '../parts/table.js';
import {card, stats} from '../parts/widgets.js';

// The help is Markdown, of which it uses only code spans.
function help(text) {
  return text.split('`').map((part, i) => (i % 2 ? h('code', null, part) : part));
}

const COLUMNS = [
  {title: 'Setting', cell: ({key}) => h('code', {class: 'key'}, key)},
  {title: 'Value', kind: 'value', cell: ({value}) => value ?? h('span', {class: 'none'}, '–')},
  {
    title: 'Meaning',
    kind: 'wide',
    cell: (setting) => h('span', {class: 'muted'}, help(setting.help ?? "The job's own.")),
  },
];

export async function settingsPage(app) {
  const settings = await get(['apps', app.id, 'settings']);
  return [
    stats([
      ['Driver', app.host, `process ${app.pid}`],
      ['Master', h('code', null, app.master)],
    ]),
    card(
      'Set for this application',
      {hint: 'Secrets are redacted'},
      table(
        COLUMNS,
        settings.filter(({set}) => set),
        {ifEmpty: 'Nothing was set.'},
      ),
    ),
    card(
      'Defaults',
      {},
      table(
        COLUMNS,
        settings.filter(({set}) => !set),
      ),
    ),
  ];
}
