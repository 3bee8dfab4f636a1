package main

import (
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/server/identity"
)

func addOIDCFlags(flags *pflag.FlagSet, oidc *identity.OIDCConfig) {
	flags.StringVar(&oidc.Issuer, "oidc-issuer", "", "`URL` of an OIDC issuer whose tokens are accepted")
	flags.StringVar(&oidc.Audience, "oidc-audience", "", "`audience` that the issuer's tokens must have")
	flags.StringArrayVar(&oidc.OtherAudiences, "oidc-other-audience", nil, "`audience` that will do as well; can be repeated")
	flags.StringVar(&oidc.AudienceClaim, "oidc-audience-claim", "", "`claim` that holds the audience in a token without aud, such as client_id")
	flags.StringVar(&oidc.UserClaim, "oidc-user-claim", "", "`claim` that holds the user name (default sub)")
	flags.StringVar(&oidc.GroupsClaim, "oidc-groups-claim", "", "`claim` that holds the groups (default groups)")
	flags.BoolVar(&oidc.RequireGroups, "oidc-require-groups", false, "refuse a token that lacks the groups claim")
	flags.BoolVar(&oidc.StripGroupPath, "oidc-strip-group-path", false, "take the group /staff/contractors as contractors")
	flags.StringArrayVar(&oidc.AttributeClaims, "oidc-attribute-claim", nil, "`claim` to take as a user attribute; can be repeated")
	flags.StringVar(&oidc.ClientID, "oidc-client-id", "", "`id` of the issuer's public client with which the console signs people in")
	flags.StringArrayVar(&oidc.Scopes, "oidc-scope", nil,
		"`scope` that the console asks for besides openid; can be repeated (default profile)")
	flags.StringToStringVar(&oidc.Parameters, "oidc-parameter", nil, "`NAME=VALUE` that the console adds when it signs people in; can be repeated")
}
