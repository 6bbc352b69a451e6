; The capture names are explained in docs/languages.md.

(import_declaration) @import

[
  (class_declaration
    declaration_kind: ["class" "struct" "enum" "actor"]
    name: (type_identifier) @name
    body: (_) @body)
  (protocol_declaration name: (type_identifier) @name body: (_) @body)
  (typealias_declaration "typealias" . (type_identifier) @name "=" . (_) @type)
  (associatedtype_declaration "associatedtype" . (type_identifier) @name)
] @definition.class
(class_declaration declaration_kind: "extension" name: (_) @owner) @scope.owner

; The hooks read what follows `func` and `->`. A wildcard there makes the query slow to compile.
[
  (function_declaration "func" @name body: (function_body) @body)
  (function_declaration "func" @name "->" @type body: (function_body) @body)
  (protocol_function_declaration "func" @name "->"? @type)
  (init_declaration "init" @name body: (_)? @body)
  (deinit_declaration "deinit" @name body: (_) @body)
  (subscript_declaration "subscript" @name (computed_property) @body)
] @definition.function

[
  (property_declaration
    name: (pattern bound_identifier: (_) @name)
    (type_annotation) @type
    computed_value: (_) @body)
  (protocol_property_declaration
    name: (pattern bound_identifier: (_) @name)
    (type_annotation) @type)
] @definition.getter

(property_declaration
  name: (pattern bound_identifier: (_) @name)
  .
  (type_annotation)? @type
  (willset_didset_block)? @body) @definition.variable
(property_declaration
  name: (pattern bound_identifier: (_) @name)
  .
  (type_annotation)? @type
  .
  value: (_) @value
  (willset_didset_block)? @body) @definition.variable
(enum_entry name: (simple_identifier) @name) @definition.property

(lambda_literal) @scope.function
[
  (if_statement)
  (for_statement)
  (while_statement)
  (do_statement)
  (catch_block)
  (switch_entry)
  (computed_property)
  (willset_didset_block)
] @scope

(parameter (simple_identifier) @local . ":" (_) @type .)
(lambda_parameter name: (simple_identifier) @local)
(lambda_parameter (simple_identifier) @local . ":" (_) @type .)
(if_statement bound_identifier: (_) @local . "=" . (_) @value)
(guard_statement bound_identifier: (_) @local . "=" . (_) @value)
(while_statement bound_identifier: (_) @local . "=" . (_) @value)
(for_statement item: (pattern bound_identifier: (_) @local) collection: (_) @collection)
(pattern (pattern (simple_identifier) @local))
(switch_pattern (pattern bound_identifier: (_) @local))
(type_parameter . (type_identifier) @local.type (user_type)? @type)

[(call_expression) (navigation_expression) (constructor_expression) (user_type)] @use
[
  (value_argument value: (simple_identifier) @use)
  (directly_assignable_expression (simple_identifier) @use)
  (statements (simple_identifier) @use)
  (property_declaration value: (simple_identifier) @use)
  (_ result: (simple_identifier) @use)
  (_ condition: (simple_identifier) @use)
  (_ lhs: (simple_identifier) @use)
  (_ rhs: (simple_identifier) @use)
  (_ expr: (simple_identifier) @use)
  (_ collection: (simple_identifier) @use)
  (interpolated_expression value: (simple_identifier) @use)
]
