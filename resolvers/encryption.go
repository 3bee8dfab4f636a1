package resolvers

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

func (queries) IcebergEncryptionCheck(
	ctx context.Context, metalake, table string, key *catalog.KmsKey,
) (*query.EncryptionCheck, error) {
	return session(ctx).CheckEncryption(ctx, metalake, table, key)
}
