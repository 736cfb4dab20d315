"""DataHub, over its REST, OpenAPI and GraphQL routes."""
