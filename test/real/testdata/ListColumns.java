import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Counts the tables and columns of a schema, as a BI tool lists them. It takes a URL, a user, a catalog and a schema. */
public class ListColumns {
  public static void main(String[] arguments) throws SQLException {
    try (var connection = DriverManager.getConnection(arguments[0], arguments[1], null)) {
      var metadata = connection.getMetaData();
      int tables = count(metadata.getTables(arguments[2], arguments[3], "%", null));
      int columns = count(metadata.getColumns(arguments[2], arguments[3], "%", "%"));
      System.out.println(tables + " tables, " + columns + " columns");
    }
  }

  static int count(ResultSet rows) throws SQLException {
    int count = 0;
    while (rows.next()) {
      count++;
    }
    return count;
  }
}
