version: 1
tags:
  - name: pii
    attachedObjects: [{ type: COLUMN, fullName: shop.sales.customers.email }]
policies:
  - name: mask_pii
    attachedTags: [{ tag: pii }]
    content:
      columnMask:
        masks:
          - { audience: { groups: [support] }, maskType: NONE }
          - { audience: { groups: [public] }, maskType: REDACT }
  - name: europe_only
    attachedObjects: [{ type: TABLE, fullName: shop.sales.customers }]
    content:
      rowFilter:
        filters:
          - { audience: { groups: [support] } }
          - { audience: { groups: [public] }, expression: "region = 'EU'" }
roles:
  - name: readers
    members: [{ type: GROUP, name: readers }]
    grants:
      - on: { type: CATALOG, name: shop }
        privileges: [USE_CATALOG, USE_SCHEMA, SELECT_TABLE]
