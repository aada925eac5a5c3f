// Works through Node's mysql2, and prints what it finds for clients_test.go to compare.
const mysql = require("mysql2/promise");

async function main() {
  const c = await mysql.createConnection({ uri: process.argv[2], dateStrings: true, ssl: { rejectUnauthorized: false } });
  await c.beginTransaction();
  const [inserted] = await c.execute("INSERT INTO orders (customer, total) VALUES (?, ?)", [1, 2.5]);
  await c.commit();
  console.log(inserted.insertId, inserted.affectedRows);
  const [past] = await c.execute("SELECT id, total, placed FROM orders VERSION AS OF ? ORDER BY id LIMIT ?", [1, 1]);
  console.log(JSON.stringify(past));
  await c.query("SET @kept = 1");
  await c.changeUser({ user: "root", password: "secret", database: "test" });
  console.log(JSON.stringify((await c.query("SELECT @kept AS kept, (SELECT COUNT(*) FROM orders) AS n"))[0]));
  await c.query("SET @kept = 2");
  await c.reset();
  console.log(JSON.stringify((await c.query("SELECT @kept AS kept, DATABASE() AS db"))[0]));
  await c.end();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
