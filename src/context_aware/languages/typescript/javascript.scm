; Shared by JavaScript and TypeScript. The capture names are explained in docs/languages.md.

(class_declaration name: (_) @name body: (_) @body) @definition.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(export_statement value: (class name: (_)? @name body: (_) @body) @definition.class)

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function
(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(export_statement
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
    @definition.function)

; A function or class expression with a name of its own, where nothing else names it.
[
  (arguments (function_expression name: (_) @name body: (_) @body) @definition.function)
  (return_statement (function_expression name: (_) @name body: (_) @body) @definition.function)
  (binary_expression (function_expression name: (_) @name body: (_) @body) @definition.function)
  (ternary_expression (function_expression name: (_) @name body: (_) @body) @definition.function)
  (parenthesized_expression
    (function_expression name: (_) @name body: (_) @body) @definition.function)
]
(return_statement (class name: (_) @name body: (_) @body) @definition.class)

(method_definition "get" name: (_) @name body: (_) @body) @definition.getter
(method_definition name: (_) @name body: (_) @body) @definition.method
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  @definition.method

; exports.f = ..., module.exports.f = ..., A.prototype.f = ..., A.f = ...
(expression_statement
  (assignment_expression
    left: (member_expression object: (_) @owner property: (_) @name)
    right: [
      (arrow_function body: (_) @body)
      (function_expression body: (_) @body)
      (generator_function body: (_) @body)
    ]) @definition.function)

(variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable
(assignment_expression
  left: (member_expression object: (this) @receiver property: (_) @attribute)
  right: (_) @value)

[(import_statement) (export_statement)] @import
(variable_declarator
  value: [
    (call_expression function: (identifier) @_require)
    (member_expression object: (call_expression function: (identifier) @_require))
  ]
  (#eq? @_require "require")) @import
(program (expression_statement (assignment_expression left: (member_expression)) @import))

[(arrow_function body: (_) @body) (function_expression body: (_) @body)] @scope.function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope

(arrow_function parameter: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement kind: _ left: (identifier) @local right: (_) @collection)
(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @local @key
    (pair_pattern key: (property_identifier) @key value: (identifier) @local)
  ])
  value: (_) @holder)
(shorthand_property_identifier_pattern) @local
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(assignment_pattern left: (identifier) @local)

(return_statement (_) @result)

[
  (call_expression)
  (new_expression)
  (member_expression)
  (primary_expression/identifier)
  (shorthand_property_identifier)
] @use
(assignment_expression left: (identifier) @use)
