// What can be done to a file or a folder. An item is a row of SHOW FILES.
import { account, execute, Failure, keyword, query } from './api.js';
import { bytes, sentence, when } from './format.js';
import { Dialog, Field, Grid, html, Loaded, Problem, toast, useLoad, useState } from './ui.js';

export const parentOf = (path) => path.slice(0, path.lastIndexOf('/'));
export const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);
const sortOf = (item) => keyword(item.kind === 'FOLDER' ? 'FOLDER' : 'FILE');
const pathOf = ({ folder, name }) => `${folder.replace(/\/$/, '')}/${name}`;

const Name = ({ value }) => html`<${Field} label="Name" name="name" defaultValue=${value} required autofocus pattern="[^\\/]+" title="A name cannot hold a slash" />`;

function Folder({ value }) {
  const [typed, setTyped] = useState(value);
  const { data = [] } = useLoad(() => query`SHOW FILES IN ${parentOf(typed) || '/'} LIMIT 200`, [parentOf(typed)]);
  return html`
    <${Field} label="Folder" name="folder" value=${typed} onInput=${({ target }) => setTyped(target.value)} required list="folders"
      hint="Type / to choose among a folder’s folders." />
    <datalist id="folders">${data.filter(({ kind }) => kind === 'FOLDER').map(({ path }) => html`<option value=${path} />`)}</datalist>`;
}

export const NewFolder = ({ folder }) => html`
  <${Dialog} title="New folder" action="Create" submit=${(fields) => execute`CREATE FOLDER ${pathOf(fields)}`}>
    <${Name} /><${Folder} value=${folder} />
  <//>`;

export const NewTeam = () => html`
  <${Dialog} title="New team folder" action="Create" submit=${({ name }) => execute`CREATE TEAM FOLDER ${name}`}>
    <${Name} /><p class="muted">You will be its admin. Share it to let others in.</p>
  <//>`;

export function SaveAs({ kind, content, folder, onSaved }) {
  async function submit(fields) {
    await execute`CREATE ${keyword(kind)} ${pathOf(fields)} AS ${content}`;
    await onSaved(pathOf(fields));
  }
  return html`<${Dialog} title="Save ${kind.toLowerCase()}" action="Save" submit=${submit}><${Name} /><${Folder} value=${folder} /><//>`;
}

export const extensions = { QUERY: '.sql', NOTEBOOK: '.ipynb', 'DATA CANVAS': '.json', 'DATA PREPARATION': '.yaml' };

export function Upload({ folder }) {
  function guess({ target: { files: [file], form } }) {
    form.elements.kind.value = Object.keys(extensions).find((kind) => file?.name.endsWith(extensions[kind])) ?? form.elements.kind.value;
  }
  async function submit({ file, kind, ...fields }) {
    const data = await file.arrayBuffer();
    let content;
    try {
      content = new TextDecoder('utf-8', { fatal: true }).decode(data);
    } catch {
      throw new Failure({ message: `${file.name} is not text in UTF-8.` });
    }
    await execute`CREATE ${keyword(kind)} ${pathOf({ ...fields, name: file.name })} AS ${content}`;
    toast(`Uploaded “${file.name}”.`);
  }
  return html`
    <${Dialog} title="Upload a file" action="Upload" submit=${submit}>
      <${Field} label="File" name="file" type="file" required onChange=${guess} />
      <label class="field"><span>Kind</span>
        <select name="kind">${Object.keys(extensions).map((kind) => html`<option value=${kind}>${sentence(kind)}</option>`)}</select></label>
      <${Folder} value=${folder} />
    <//>`;
}

export function Move({ item, rename, onMoved }) {
  async function submit(fields) {
    const to = pathOf({ folder: parentOf(item.path), name: item.name, ...fields });
    await execute`MOVE ${sortOf(item)} ${item.path} TO ${to}`;
    onMoved(item.path, to);
  }
  const verb = rename ? 'Rename' : 'Move';
  return html`
    <${Dialog} title="${verb} “${item.name}”" action=${verb} submit=${submit}>
      ${rename ? html`<${Name} value=${item.name} />` : html`
        <${Folder} value=${parentOf(item.path)} /><p class="muted">Roles on the new folder will apply to it, in place of those on the old one.</p>`}
    <//>`;
}

export function Drop({ item, onMoved }) {
  async function submit() {
    await execute`DROP ${sortOf(item)} ${item.path} CASCADE`;
    onMoved(item.path, null);
    toast(`Dropped “${item.name}”.`);
  }
  return html`
    <${Dialog} title="Drop “${item.name}”?" action="Drop" danger submit=${submit}>
      <p>This drops <code>${item.path}</code>${item.kind === 'FOLDER' && ' and all that is in it'}, for everyone. The Dropped page can bring it back.</p>
    <//>`;
}

const roles = { VIEWER: 'Viewer: reads and runs', EDITOR: 'Editor: also creates and changes', ADMIN: 'Admin: also moves, drops and shares' };

export function Share({ item }) {
  const [edits, setEdits] = useState(0);
  const [error, setError] = useState(null);
  const grants = useLoad(() => query`SHOW GRANTS ON ${sortOf(item)} ${item.path}`, [edits]);
  const manages = item.role === 'ADMIN';
  async function grant({ grantee, role }, form) {
    await execute`GRANT ${keyword(role)} ON ${sortOf(item)} ${item.path} TO ${account(grantee.trim())}`;
    form.reset();
    setEdits(edits + 1);
  }
  const revoke = ({ grantee, role }) => execute`REVOKE ${keyword(role)} ON ${sortOf(item)} ${item.path} FROM ${account(grantee)}`
    .then(() => { setError(null); setEdits(edits + 1); }, setError);
  const columns = [
    ['Who', (row) => row.grantee], ['Role', (row) => sentence(row.role)],
    ['Granted on', (row) => (row.granted_on === item.path ? 'This item' : html`<span class="muted">${row.granted_on}</span>`)],
    ['', (row) => manages && row.granted_on === item.path && html`<button type="button" class="quiet" onClick=${() => revoke(row)}>Remove</button>`, 'actions'],
  ];
  return html`
    <${Dialog} title="Share “${item.name}”" action=${manages && 'Share'} stays submit=${grant}>
      <${Loaded} state=${grants}>${(rows) => html`<${Grid} label="Who has access" columns=${columns} rows=${rows} />`}<//>
      <${Problem} error=${error} />
      ${manages && html`
        <div class="pair">
          <${Field} label="User or role" name="grantee" required autofocus />
          <label class="field"><span>Role</span>
            <select name="role">${Object.entries(roles).map(([role, text]) => html`<option value=${role}>${text}</option>`)}</select></label>
        </div>`}
    <//>`;
}

export function Versions({ item, onOpen }) {
  const versions = useLoad(() => query`SHOW FILE VERSIONS ${item.path}`, []);
  const open = (row) => ({ target }) => {
    const dialog = target.closest('dialog');
    dialog.addEventListener('close', () => setTimeout(onOpen, 0, item, row.version));
    dialog.close();
  };
  const columns = [
    ['Version', (row) => row.version], ['Saved', (row) => when(row.saved_at, true)], ['By', (row) => row.author],
    ['Size', (row) => bytes(row.bytes), 'number'], ['', (row) => html`<button type="button" onClick=${open(row)}>Open</button>`, 'actions'],
  ];
  return html`
    <${Dialog} title="Versions of “${item.name}”">
      <${Loaded} state=${versions}>${(rows) => html`<${Grid} label="Versions" columns=${columns} rows=${rows} />`}<//>
    <//>`;
}
