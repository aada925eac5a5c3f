// Works through JDBC, and prints what it finds for clients_test.go to compare.
import java.sql.*;
import java.util.*;

public class Jdbc {
    static void print(ResultSet rows, String... columns) throws SQLException {
        List<String> found = new ArrayList<>();
        while (rows.next()) {
            for (String column : columns) found.add(rows.getString(column));
        }
        System.out.println(String.join(" ", found));
    }

    public static void main(String[] args) throws Exception {
        try (Connection c = DriverManager.getConnection(args[0])) {
            DatabaseMetaData meta = c.getMetaData();
            print(meta.getCatalogs(), "TABLE_CAT");
            print(meta.getTables("test", null, "%", new String[] {"TABLE"}), "TABLE_NAME");
            print(meta.getColumns("test", null, "orders", "%"), "COLUMN_NAME", "TYPE_NAME");
            print(meta.getPrimaryKeys("test", null, "orders"), "COLUMN_NAME");
            print(meta.getImportedKeys("test", null, "orders"), "PKTABLE_NAME", "FKCOLUMN_NAME");
            print(meta.getIndexInfo("test", null, "customers", true, false), "COLUMN_NAME");

            c.setAutoCommit(false);
            c.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            PreparedStatement insert = c.prepareStatement(
                "INSERT INTO orders (customer, total, placed) VALUES (1, ?, ?)", Statement.RETURN_GENERATED_KEYS);
            insert.setBigDecimal(1, new java.math.BigDecimal("7.25"));
            insert.setTimestamp(2, Timestamp.valueOf("2029-12-30 01:02:03.5"));
            insert.executeUpdate();
            print(insert.getGeneratedKeys(), "insert_id");
            c.commit();

            PreparedStatement past = c.prepareStatement("SELECT total, placed FROM orders VERSION AS OF ? WHERE id = ?");
            for (int[] at : new int[][] {{1, 1}, {3, 3}}) {
                past.setInt(1, at[0]);
                past.setInt(2, at[1]);
                ResultSet row = past.executeQuery();
                row.next();
                System.out.println(row.getBigDecimal(1) + " " + row.getTimestamp(2));
            }
        }
    }
}
