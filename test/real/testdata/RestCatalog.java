import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** Serves Iceberg's own REST classes, over a catalog in memory, at the host and the port that it is given. */
public class RestCatalog {
  public static void main(String[] arguments) throws Exception {
    var catalog = new InMemoryCatalog();
    catalog.initialize("lake", Map.of("warehouse", "memory:/lake"));
    var context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    var server = new Server(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])));
    server.setHandler(context);
    server.start();
    System.out.println("ready");
    server.join();
  }
}
