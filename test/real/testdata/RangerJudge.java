import com.google.gson.Gson;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.ranger.authorization.hadoop.config.RangerPluginConfig;
import org.apache.ranger.authorization.utils.JsonUtils;
import org.apache.ranger.plugin.model.RangerPolicy;
import org.apache.ranger.plugin.model.RangerServiceDef;
import org.apache.ranger.plugin.policyengine.RangerAccessRequestImpl;
import org.apache.ranger.plugin.policyengine.RangerAccessResourceImpl;
import org.apache.ranger.plugin.policyengine.RangerPluginContext;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngineImpl;
import org.apache.ranger.plugin.policyengine.RangerPolicyEngineOptions;
import org.apache.ranger.plugin.util.ServicePolicies;

/** Reads cases of Hive policies and requests as JSON, and prints the filter and the mask that Ranger's engine gives each request. */
public class RangerJudge {
  static class Case {
    String export;
    List<Request> requests;
  }

  static class Request {
    String user, database, table, column;
    Set<String> groups;
  }

  public static void main(String[] arguments) throws Exception {
    var definition = RangerPolicy.class.getResourceAsStream("/service-defs/ranger-servicedef-hive.json");
    // As it is shipped, the definition takes every name of a mask or a filter letter for letter.
    var hive = new String(definition.readAllBytes()).replaceAll("(\"wildCard\"\\s*:\\s*\"?)false", "$1true");
    var answers = new ArrayList<String>();
    for (Case each : new Gson().fromJson(new InputStreamReader(System.in), Case[].class)) {
      var policies = JsonUtils.jsonToObject(each.export, ServicePolicies.class);
      policies.setServiceDef(JsonUtils.jsonToObject(hive, RangerServiceDef.class));
      var config = new RangerPluginConfig("hive", "hive", "judge", null, null, new RangerPolicyEngineOptions());
      var engine = new RangerPolicyEngineImpl(policies, new RangerPluginContext(config), null);
      for (Request request : each.requests) {
        var filter = engine.evaluatePolicies(asked(request, false), RangerPolicy.POLICY_TYPE_ROWFILTER, null);
        var mask = engine.evaluatePolicies(asked(request, true), RangerPolicy.POLICY_TYPE_DATAMASK, null);
        answers.add((filter.isRowFilterEnabled() ? filter.getFilterExpr() : "") + "|" + (mask.isMaskEnabled() ? mask.getMaskType() : ""));
      }
    }
    System.out.println(new Gson().toJson(answers));
  }

  static RangerAccessRequestImpl asked(Request request, boolean ofColumn) {
    var resource = new HashMap<String, Object>(Map.of("database", request.database, "table", request.table));
    if (ofColumn) {
      resource.put("column", request.column);
    }
    return new RangerAccessRequestImpl(new RangerAccessResourceImpl(resource), "select", request.user, request.groups, Set.of());
  }
}
