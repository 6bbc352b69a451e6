; What JavaScript's grammar spells otherwise than TypeScript's.

(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  @definition.method
(field_definition property: (_) @name value: (_)? @value) @definition.field

(formal_parameters (identifier) @local)
