; The capture names are explained in docs/languages.md.

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import

[
  (class_declaration name: (identifier) @name body: (_) @body)
  (interface_declaration name: (identifier) @name body: (_) @body)
  (enum_declaration name: (identifier) @name body: (_) @body)
  (record_declaration name: (identifier) @name body: (_) @body)
  (annotation_type_declaration name: (identifier) @name body: (_) @body)
] @definition.class

[
  (method_declaration type: (_) @type name: (identifier) @name body: (_)? @body)
  (constructor_declaration name: (identifier) @name body: (_) @body)
  (compact_constructor_declaration name: (identifier) @name body: (_) @body)
  (annotation_type_element_declaration type: (_) @type name: (identifier) @name)
] @definition.function

[
  (field_declaration
    type: (_) @type
    declarator: (variable_declarator name: (identifier) @name value: (_)? @value))
  (constant_declaration
    type: (_) @type
    declarator: (variable_declarator name: (identifier) @name value: (_)? @value))
  (enum_constant name: (identifier) @name arguments: (_)? @value body: (_)? @body)
] @definition.variable

(enum_declaration
  name: (_) @type
  body: (enum_body
    (enum_constant name: (identifier) @name arguments: (_)? @value !body) @definition.variable))

(record_declaration
  parameters: (formal_parameters
    (formal_parameter type: (_) @type name: (identifier) @name) @definition.property))

[
  (block)
  (lambda_expression)
  (for_statement)
  (enhanced_for_statement)
  (catch_clause)
  (try_with_resources_statement)
  (switch_block)
] @scope

(object_creation_expression type: (_) @type (class_body) @scope.object)

(method_declaration
  parameters: (formal_parameters (formal_parameter type: (_) @type name: (identifier) @local)))
(constructor_declaration
  parameters: (formal_parameters (formal_parameter type: (_) @type name: (identifier) @local)))
(lambda_expression
  parameters: (formal_parameters (formal_parameter type: (_) @type name: (identifier) @local)))
(spread_parameter (variable_declarator name: (identifier) @local))
(lambda_expression parameters: (identifier) @local)
(inferred_parameters (identifier) @local)
(local_variable_declaration
  type: (_) @type
  declarator: (variable_declarator name: (identifier) @local value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (identifier) @local value: (_) @collection)
(catch_formal_parameter (catch_type . (_) @type) name: (identifier) @local)
(resource type: (_) @type name: (identifier) @local value: (_) @value)
(instanceof_expression right: (_) @type name: (identifier) @local)
(type_pattern . (_) @type . (identifier) @local)
(record_pattern_component . (_) @type . (identifier) @local)
(type_parameter (type_identifier) @local.type (type_bound . (_) @type)?)

[
  (method_invocation)
  (field_access)
  (method_reference)
  (object_creation_expression)
  (explicit_constructor_invocation)
  (record_pattern)
  (scoped_type_identifier)
  (type_identifier)
  (primary_expression/identifier)
] @use
(assignment_expression left: (identifier) @use)
(annotation name: (_) @use)
(marker_annotation name: (_) @use)
