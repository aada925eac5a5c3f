// The console starts here: the login, the top bar, and which page the address names.
import { hasLogin, logIn, logOut, query } from './api.js';
import { DroppedPage } from './dropped.js';
import { QueryPage } from './query.js';
import { RetentionPage } from './retention.js';
import { TablesPage } from './timeline.js';
import { Field, html, link, Loaded, Overlays, Problem, useEvent, useLoad, useState, useSubmit } from './ui.js';

const Brand = () => html`<span class="brand"><img src="icon.svg" alt="" />Ebb</span>`;

function Login({ ended, onLogin }) {
  const form = useSubmit(async ({ user, password }) => {
    await logIn(user, password);
    onLogin();
  });
  return html`
    <main class="login">
      <form class="card" onSubmit=${form.onSubmit}>
        <${Brand} />
        <h1>${ended ? 'Your login has ended' : 'Log in with your database account'}</h1>
        <${Field} label="User" name="user" autocomplete="username" required autofocus />
        <${Field} label="Password" name="password" type="password" autocomplete="current-password" />
        <${Problem} error=${form.error} />
        <button class="primary" disabled=${form.busy}>Log in</button>
        <small>New server? The password of <code>root</code> is in <code>client.cnf</code>, in the data folder.</small>
      </form>
    </main>`;
}

function readAddress() {
  try {
    return location.hash.slice(1).split('/').map(decodeURIComponent);
  } catch {
    return [];
  }
}

const pages = { query: 'Query', tables: 'Tables', retention: 'Retention', dropped: 'Dropped' };

function Workspace({ me }) {
  const [[named, schema, table], setAddress] = useState(readAddress);
  // Whatever loads data depends on the revision.
  const [revision, setRevision] = useState(0);
  useEvent('hashchange', () => setAddress(readAddress()));
  useEvent('changed', () => setRevision((n) => n + 1));
  const page = Object.hasOwn(pages, named) ? named : 'query';
  const shared = { me, revision, schema, table };
  document.title = `${pages[page]} · Ebb`;
  return html`
    <header class="bar">
      <${Brand} />
      <nav aria-label="Pages">
        ${Object.entries(pages).map(([id, title]) => html`<a href=${link(id)} aria-current=${id === page && 'page'}>${title}</a>`)}
      </nav>
      <span class="muted">Times in ${me.zone === 'SYSTEM' ? me.system_zone : me.zone}</span>
      <strong>${me.account.replace(/@%$/, '')}</strong>
      <button class="quiet" onClick=${() => logOut().finally(() => location.reload())}>Log out</button>
    </header>
    <${QueryPage} ...${shared} hidden=${page !== 'query'} />
    ${page === 'tables' && html`<${TablesPage} ...${shared} />`}
    ${page === 'retention' && html`<${RetentionPage} ...${shared} />`}
    ${page === 'dropped' && html`<${DroppedPage} ...${shared} />`}
    <${Overlays} />`;
}

// App keeps the workspace, and so unsaved text, while its user logs in again. Another user gets a new one.
function App() {
  const [logins, setLogins] = useState(0);
  const [loggedIn, setLoggedIn] = useState(hasLogin);
  const [known, setKnown] = useState(null);
  useEvent('login-ended', () => setLoggedIn(false));
  useEvent('storage', ({ key }) => key === 'token' && (hasLogin() ? setLogins(logins + 1) : location.reload()));
  const state = useLoad(async () => {
    if (!hasLogin()) return;
    const [me] = await query`SELECT CURRENT_USER() AS account, HOME_FOLDER() AS home, @@time_zone AS zone, @@system_time_zone AS system_zone`;
    setKnown(me);
    setLoggedIn(true);
  }, [logins]);
  return html`
    ${known && html`<div class="workspace" hidden=${!loggedIn}><${Workspace} key=${known.account} me=${known} /></div>`}
    ${!loggedIn && html`<${Login} ended=${known !== null} onLogin=${() => setLogins(logins + 1)} />`}
    ${!known && hasLogin() && html`<${Loaded} state=${state}>${() => null}<//>`}`;
}

preact.render(html`<${App} />`, document.getElementById('app'));
