; The capture names are explained in docs/languages.md.

(namespace_definition name: (_) @package)
[
  (namespace_definition)
  (namespace_use_declaration)
  (require_expression)
  (require_once_expression)
  (include_expression)
  (include_once_expression)
] @import

[
  (class_declaration name: (name) @name body: (_) @body)
  (interface_declaration name: (name) @name body: (_) @body)
  (trait_declaration name: (name) @name body: (_) @body)
  (enum_declaration name: (name) @name body: (_) @body)
] @definition.class

(function_definition name: (name) @name return_type: (_)? @type body: (_) @body)
  @definition.function
(method_declaration name: (name) @name return_type: (_)? @type body: (_)? @body)
  @definition.method

(property_declaration
  type: (_)? @type
  (property_element name: (variable_name (name) @name) default_value: (_)? @value)
  (property_hook_list)? @body) @definition.field
(enum_case name: (name) @name) @definition.field
(const_declaration (const_element . (name) @name . (_) @value)) @definition.variable
(function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument (string (string_content) @name)))
  (#eq? @_define "define")) @definition.variable

(property_promotion_parameter type: (_)? @type name: (variable_name (name) @attribute))
(assignment_expression
  left: (member_access_expression object: (variable_name) @receiver name: (name) @attribute)
  right: (_) @value)

[(anonymous_function) (arrow_function)] @scope.function
(anonymous_class (base_clause (_) @type)? body: (_) @scope.object)

(simple_parameter type: (_)? @type name: (variable_name) @local)
(property_promotion_parameter type: (_)? @type name: (variable_name) @local)
(variadic_parameter name: (variable_name) @local)
(assignment_expression left: (variable_name) @local right: (_) @value)
(catch_clause type: (_) @type name: (variable_name) @local)
(foreach_statement "as" . (variable_name) @local)
(foreach_statement (pair (variable_name) @local))
(list_literal (variable_name) @local)

(return_statement (_) @result)

[
  (function_call_expression)
  (member_call_expression)
  (nullsafe_member_call_expression)
  (scoped_call_expression)
  (member_access_expression)
  (nullsafe_member_access_expression)
  (scoped_property_access_expression)
  (class_constant_access_expression)
  (object_creation_expression)
  (named_type)
  (primary_expression/name)
  (primary_expression/qualified_name)
] @use
[
  (base_clause (_) @use)
  (class_interface_clause (_) @use)
  (use_declaration [(name) (qualified_name)] @use)
  (attribute . (_) @use)
  (binary_expression operator: "instanceof" right: (_) @use)
]
