package polaris

import (
	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// A TABLE_LIKE may be a view, so the action says which it is.
var (
	namespace = the(catalog.Schema)
	table     = theOrAny(catalog.Table)
	newTable  = aNew(catalog.Table)
	view      = theOrAny(catalog.View)
	model     = the(catalog.Model)
)

// actions has every action that Polaris asks about, with all that it needs. Any other is denied.
var actions = map[string][]need{
	"CREATE_CATALOG":     {createCatalog},
	"GET_CATALOG":        {on(the(catalog.Catalog), authz.Describe)},
	"UPDATE_CATALOG":     {on(the(catalog.Catalog), authz.Alter)},
	"DELETE_CATALOG":     {on(the(catalog.Catalog), authz.Drop)},
	"SEND_NOTIFICATIONS": {on(itsCatalog, authz.Alter)},

	"LIST_NAMESPACES":             {on(container, authz.Describe)},
	"LIST_TABLES":                 {on(container, authz.Describe)},
	"LIST_VIEWS":                  {on(container, authz.Describe)},
	"LIST_SEMANTIC_MODEL":         {on(container, authz.Describe)},
	"LIST_NAMESPACE":              {on(container, authz.Describe)},
	"LIST_TABLE":                  {on(table, authz.Describe)},
	"LIST_VIEW":                   {on(view, authz.Describe)},
	"NAMESPACE_EXISTS":            {on(container, authz.Describe)},
	"LOAD_NAMESPACE_METADATA":     {on(namespace, authz.Read)},
	"CREATE_NAMESPACE":            {on(aNew(catalog.Schema), authz.Create)},
	"UPDATE_NAMESPACE_PROPERTIES": {on(namespace, authz.Alter)},
	"DROP_NAMESPACE":              {on(namespace, authz.Drop)},

	"CREATE_TABLE_DIRECT":                           {on(newTable, authz.Create)},
	"CREATE_TABLE_STAGED":                           {on(newTable, authz.Create)},
	"UPDATE_TABLE_FOR_STAGED_CREATE":                {on(newTable, authz.Create)},
	"REGISTER_TABLE":                                {on(newTable, authz.Create)},
	"REGISTER_TABLE_WITH_READ_DELEGATION":           {on(newTable, authz.Create), raw(newTable)},
	"CREATE_TABLE_DIRECT_WITH_WRITE_DELEGATION":     {on(newTable, authz.Create), raw(newTable), on(newTable, authz.Write)},
	"CREATE_TABLE_STAGED_WITH_WRITE_DELEGATION":     {on(newTable, authz.Create), raw(newTable), on(newTable, authz.Write)},
	"REGISTER_TABLE_WITH_WRITE_DELEGATION":          {on(newTable, authz.Create), raw(newTable), on(newTable, authz.Write)},
	"REGISTER_TABLE_OVERWRITE":                      {on(newTable, authz.Create), on(newTable, authz.Drop)},
	"REGISTER_TABLE_OVERWRITE_WITH_READ_DELEGATION": {on(newTable, authz.Create), on(newTable, authz.Drop), raw(newTable)},
	"REGISTER_TABLE_OVERWRITE_WITH_WRITE_DELEGATION": {
		on(newTable, authz.Create),
		on(newTable, authz.Drop),
		raw(newTable),
		on(newTable, authz.Write),
	},

	"TABLE_EXISTS":                     {on(table, authz.Describe)},
	"LOAD_TABLE":                       {on(table, authz.Read)},
	"REPORT_READ_METRICS":              {on(table, authz.Read)},
	"LOAD_TABLE_WITH_READ_DELEGATION":  {raw(table)},
	"LOAD_TABLE_WITH_WRITE_DELEGATION": {raw(table), on(table, authz.Write), probe},
	"RENAME_TABLE":                     {rename(catalog.Table)},
	"DROP_TABLE_WITH_PURGE":            {on(table, authz.Drop)},
	"DROP_TABLE_WITHOUT_PURGE":         {on(table, authz.Drop)},
	"UPDATE_TABLE":                     {on(table, authz.Write), evolve, retain},
	"COMMIT_TRANSACTION":               {on(table, authz.Write), evolve, retain},

	"ADD_TABLE_SNAPSHOT":           {on(table, authz.Write)},
	"SET_TABLE_SNAPSHOT_REF":       {on(table, authz.Write)},
	"REMOVE_TABLE_SNAPSHOT_REF":    {on(table, authz.Write)},
	"SET_TABLE_STATISTICS":         {on(table, authz.Write)},
	"REMOVE_TABLE_STATISTICS":      {on(table, authz.Write)},
	"REPORT_WRITE_METRICS":         {on(table, authz.Write)},
	"REMOVE_TABLE_SNAPSHOTS":       {on(table, authz.ExpireSnapshots)},
	"ADD_TABLE_SCHEMA":             {evolve},
	"SET_TABLE_CURRENT_SCHEMA":     {evolve},
	"ASSIGN_TABLE_UUID":            {on(table, authz.Alter)},
	"UPGRADE_TABLE_FORMAT_VERSION": {on(table, authz.Alter)},
	"ADD_TABLE_PARTITION_SPEC":     {on(table, authz.Alter)},
	"REMOVE_TABLE_PARTITION_SPECS": {on(table, authz.Alter)},
	"ADD_TABLE_SORT_ORDER":         {on(table, authz.Alter)},
	"SET_TABLE_DEFAULT_SORT_ORDER": {on(table, authz.Alter)},
	"SET_TABLE_LOCATION":           {on(table, authz.Alter)},
	"SET_TABLE_PROPERTIES":         {on(table, authz.Alter)},
	"REMOVE_TABLE_PROPERTIES":      {on(table, authz.Alter)},

	"VIEW_EXISTS":   {on(view, authz.Describe)},
	"LOAD_VIEW":     {on(view, authz.Read)},
	"CREATE_VIEW":   {on(aNew(catalog.View), authz.Create)},
	"REGISTER_VIEW": {on(aNew(catalog.View), authz.Create)},
	"REPLACE_VIEW":  {on(view, authz.Alter)},
	"RENAME_VIEW":   {rename(catalog.View)},
	"DROP_VIEW":     {on(view, authz.Drop)},

	"CREATE_SEMANTIC_MODEL": {on(aNew(catalog.Model), authz.Create)},
	"LOAD_SEMANTIC_MODEL":   {on(model, authz.Read)},
	"UPDATE_SEMANTIC_MODEL": {on(model, authz.Alter)},
	"DROP_SEMANTIC_MODEL":   {on(model, authz.Drop)},

	// Polaris's own policies belong to their namespace.
	"LIST_POLICY":                          {on(container, authz.Describe)},
	"LOAD_POLICY":                          {on(container, authz.Describe)},
	"GET_APPLICABLE_POLICIES_ON_CATALOG":   {on(container, authz.Describe)},
	"GET_APPLICABLE_POLICIES_ON_NAMESPACE": {on(container, authz.Describe)},
	"GET_APPLICABLE_POLICIES_ON_TABLE":     {on(table, authz.Describe)},
	"CREATE_POLICY":                        {on(container, authz.Alter)},
	"UPDATE_POLICY":                        {on(container, authz.Alter)},
	"DROP_POLICY":                          {on(container, authz.Alter)},
	"ATTACH_POLICY_TO_CATALOG":             {on(container, authz.Describe), alterSecondaries(container)},
	"ATTACH_POLICY_TO_NAMESPACE":           {on(container, authz.Describe), alterSecondaries(container)},
	"ATTACH_POLICY_TO_TABLE":               {on(container, authz.Describe), alterSecondaries(table)},
	"DETACH_POLICY_FROM_CATALOG":           {on(container, authz.Describe), alterSecondaries(container)},
	"DETACH_POLICY_FROM_NAMESPACE":         {on(container, authz.Describe), alterSecondaries(container)},
	"DETACH_POLICY_FROM_TABLE":             {on(container, authz.Describe), alterSecondaries(table)},

	"CREATE_CATALOG_ROLE":                            {on(itsCatalog, authz.Govern)},
	"GET_CATALOG_ROLE":                               {on(itsCatalog, authz.Govern)},
	"UPDATE_CATALOG_ROLE":                            {on(itsCatalog, authz.Govern)},
	"DELETE_CATALOG_ROLE":                            {on(itsCatalog, authz.Govern)},
	"LIST_CATALOG_ROLES":                             {on(itsCatalog, authz.Govern)},
	"LIST_ASSIGNEE_PRINCIPAL_ROLES_FOR_CATALOG_ROLE": {on(itsCatalog, authz.Govern)},
	"LIST_GRANTS_FOR_CATALOG_ROLE":                   {on(itsCatalog, authz.Govern)},
	"ASSIGN_CATALOG_ROLE_TO_PRINCIPAL_ROLE":          {on(itsCatalog, authz.Govern)},
	"REVOKE_CATALOG_ROLE_FROM_PRINCIPAL_ROLE":        {on(itsCatalog, authz.Govern)},
	"ADD_CATALOG_GRANT_TO_CATALOG_ROLE":              {on(itsCatalog, authz.Govern)},
	"REVOKE_CATALOG_GRANT_FROM_CATALOG_ROLE":         {on(itsCatalog, authz.Govern)},
	"ADD_NAMESPACE_GRANT_TO_CATALOG_ROLE":            {on(itsCatalog, authz.Govern)},
	"REVOKE_NAMESPACE_GRANT_FROM_CATALOG_ROLE":       {on(itsCatalog, authz.Govern)},
	"ADD_TABLE_GRANT_TO_CATALOG_ROLE":                {on(itsCatalog, authz.Govern)},
	"REVOKE_TABLE_GRANT_FROM_CATALOG_ROLE":           {on(itsCatalog, authz.Govern)},
	"ADD_VIEW_GRANT_TO_CATALOG_ROLE":                 {on(itsCatalog, authz.Govern)},
	"REVOKE_VIEW_GRANT_FROM_CATALOG_ROLE":            {on(itsCatalog, authz.Govern)},
	"ADD_SEMANTIC_MODEL_GRANT_TO_CATALOG_ROLE":       {on(itsCatalog, authz.Govern)},
	"REVOKE_SEMANTIC_MODEL_GRANT_FROM_CATALOG_ROLE":  {on(itsCatalog, authz.Govern)},
	"ADD_POLICY_GRANT_TO_CATALOG_ROLE":               {on(itsCatalog, authz.Govern)},
	"REVOKE_POLICY_GRANT_FROM_CATALOG_ROLE":          {on(itsCatalog, authz.Govern)},

	// Principal roles count as groups, and a list of catalogs cannot be filtered.
	"ROTATE_CREDENTIALS":                          {oneselfOrAdministrator},
	"CREATE_PRINCIPAL":                            {administrator},
	"GET_PRINCIPAL":                               {administrator},
	"UPDATE_PRINCIPAL":                            {administrator},
	"DELETE_PRINCIPAL":                            {administrator},
	"CREATE_PRINCIPAL_ROLE":                       {administrator},
	"GET_PRINCIPAL_ROLE":                          {administrator},
	"UPDATE_PRINCIPAL_ROLE":                       {administrator},
	"DELETE_PRINCIPAL_ROLE":                       {administrator},
	"LIST_CATALOGS":                               {administrator},
	"LIST_PRINCIPALS":                             {administrator},
	"LIST_PRINCIPAL_ROLES":                        {administrator},
	"RESET_CREDENTIALS":                           {administrator},
	"ASSIGN_PRINCIPAL_ROLE":                       {administrator},
	"REVOKE_PRINCIPAL_ROLE":                       {administrator},
	"LIST_PRINCIPAL_ROLES_ASSIGNED":               {administrator},
	"LIST_ASSIGNEE_PRINCIPALS_FOR_PRINCIPAL_ROLE": {administrator},
	"LIST_CATALOG_ROLES_FOR_PRINCIPAL_ROLE":       {administrator},
	"ADD_ROOT_GRANT_TO_PRINCIPAL_ROLE":            {administrator},
	"REVOKE_ROOT_GRANT_FROM_PRINCIPAL_ROLE":       {administrator},
}
