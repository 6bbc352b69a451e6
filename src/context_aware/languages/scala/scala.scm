; The capture names are explained in docs/languages.md.

(compilation_unit) @package
[(package_clause) (import_declaration) (export_declaration)] @import

; A package object is no definition: its members are those of its package.
[
  (class_definition name: (_) @name body: (_)? @body)
  (object_definition name: (_) @name body: (_)? @body)
  (trait_definition name: (_) @name body: (_)? @body)
  (enum_definition name: (_) @name body: (_) @body)
  (full_enum_case name: (_) @name)
  (type_definition name: (_) @name type: (_)? @value)
  (given_definition name: (_) @name body: (with_template_body) @body)
  (given_definition !name return_type: (_) @name body: (with_template_body) @body)
] @definition.class

[
  (function_definition name: (_) @name return_type: (_)? @type body: (_) @body)
  (function_declaration name: (_) @name return_type: (_)? @type)
  (given_definition name: (_) @name return_type: (_) @type body: (_)? @body)
  (given_definition !name return_type: (_) @name @type body: (_) @body)
] @definition.function

[
  (val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)
  (var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)
  (val_definition pattern: (_ (identifier) @name) value: (_) @body)
  (var_definition pattern: (_ (identifier) @name) value: (_) @body)
  (val_declaration name: (_) @name type: (_) @type)
  (var_declaration name: (_) @name type: (_) @type)
  (class_parameter name: (_) @name type: (_) @type default_value: (_)? @value)
  (simple_enum_case name: (_) @name)
] @definition.variable

[(block) (indented_block) (case_clause) (for_expression) (extension_definition)] @scope
(lambda_expression) @scope.function
(instance_expression . (_) @type (template_body) @scope.object)

(parameter name: (_) @local type: (_) @type)
(binding name: (_) @local type: (_)? @type)
(lambda_expression parameters: (identifier) @local)
(enumerator . (identifier) @local "<-" . (_) @collection)
(enumerator . (identifier) @local "=" . (_) @value)
(typed_pattern pattern: (identifier) @local type: (_) @type)
(capture_pattern name: (identifier) @local)
(type_parameters name: (identifier) @local.type)

; In a pattern, a name binds unless it starts with a capital.
([
  (case_clause pattern: (identifier) @local)
  (case_class_pattern pattern: (identifier) @local)
  (tuple_pattern (identifier) @local)
  (infix_pattern (identifier) @local)
] (#match? @local "^[a-z]"))
[
  (case_clause pattern: (identifier) @use)
  (case_class_pattern pattern: (identifier) @use)
  (alternative_pattern (identifier) @use)
]

(function_definition !return_type body: (_) @result)

[
  (call_expression)
  (field_expression)
  (instance_expression)
  (stable_identifier)
  (stable_type_identifier)
  (expression/identifier)
  (type_identifier)
] @use
(infix_expression operator: (identifier)) @use
(interpolation (identifier) @use)
