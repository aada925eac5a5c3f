// Talking to the server. Every action is SQL, and values travel beside it as arguments.

export class Failure extends Error {
  constructor({ number, message }) {
    super(message);
    this.number = number;
  }
}

export const settings = { region: localStorage.getItem('region') || 'default' };
export const hasLogin = () => localStorage.getItem('token') !== null;

async function post(path, body, signal) {
  const headers = { 'Content-Type': 'application/json', 'X-Ebb-Token': localStorage.getItem('token') ?? '' };
  const response = await fetch(`api/${path}`, { method: 'POST', headers, body: JSON.stringify(body), signal }).catch((error) => {
    throw signal?.aborted ? error : new Failure({ message: 'The server does not answer. Is it still running?' });
  });
  if (!response.headers.get('Content-Type')?.includes('json')) throw new Failure({ message: await response.text() });
  const answer = await response.json();
  if (response.status === 401 && path !== 'login') {
    localStorage.removeItem('token');
    dispatchEvent(new Event('login-ended'));
  }
  if (!response.ok) throw new Failure(answer.error);
  return answer;
}

export async function logIn(user, password) {
  localStorage.setItem('token', (await post('login', { user, password })).token);
}

export async function logOut() {
  await post('logout', {}).finally(() => localStorage.removeItem('token'));
}

// run gives the whole answer, even if a statement failed.
export const run = (order, signal) => post('run', { region: settings.region, ...order }, signal);

class Fragment {
  constructor(text) { this.text = text; }
}

// What cannot be an argument goes into a statement through one of these.
const quoteName = (part) => '`' + part.replaceAll('`', '``') + '`';
export const name = (...parts) => new Fragment(parts.map(quoteName).join('.'));
export const nameInQuotes = (...parts) => new Fragment(`'${name(...parts).text.replace(/['\\]/g, '\\$&')}'`);
export const whole = (number) => new Fragment(BigInt(number).toString());
export function keyword(words) {
  if (!/^[A-Z ]*$/.test(words)) throw new Failure({ message: `${words} is no keyword` });
  return new Fragment(words);
}
export function account(text) {
  const at = text.lastIndexOf('@');
  return at < 0 ? name(text) : new Fragment(`${quoteName(text.slice(0, at))}@${quoteName(text.slice(at + 1))}`);
}

// execute`… ${value} …` runs one statement, and throws if it fails.
export async function execute(strings, ...values) {
  const sql = strings.reduce((text, part, i) => text + (values[i - 1] instanceof Fragment ? values[i - 1].text : '?') + part);
  const answer = await run({ sql, args: values.filter((value) => !(value instanceof Fragment)).map(String) });
  if (answer.error) throw new Failure(answer.error);
  return answer;
}

// query`…` gives the rows as objects, with the columns' names in lower case.
export async function query(strings, ...values) {
  const [{ columns, rows }] = (await execute(strings, ...values)).results;
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name.toLowerCase(), row[i]])));
}
