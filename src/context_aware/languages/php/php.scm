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

[(class_declaration) (interface_declaration) (trait_declaration)] @implied

; A name stands for its type, which may be in a comment.
(function_definition name: (name) @name @type body: (_) @body) @definition.function
(method_declaration name: (name) @name @type body: (_)? @body) @definition.method

(property_declaration
  (property_element name: (variable_name (name) @name) @type default_value: (_)? @value)
  (property_hook_list)? @body) @definition.field
(enum_case name: (name) @name @type) @definition.field
(const_declaration (const_element . (name) @name . (_) @value)) @definition.variable
(function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument (string (string_content) @name)))
  (#eq? @_define "define")) @definition.variable

(property_promotion_parameter name: (variable_name (name) @attribute) @type)
(assignment_expression
  left: (member_access_expression object: (variable_name) @receiver name: (name) @attribute)
  right: (_) @value)

[(anonymous_function) (arrow_function)] @scope.function
(anonymous_class (base_clause)? @type body: (_) @scope.object)

(simple_parameter name: (variable_name) @local @type)
(property_promotion_parameter name: (variable_name) @local @type)
(variadic_parameter name: (variable_name) @local)
(assignment_expression left: (variable_name) @local @type right: (_) @value)
(catch_clause name: (variable_name) @local @type)
(foreach_statement (_) @collection . "as" . (variable_name) @local @type)
(foreach_statement (_) @collection . "as" . (pair (variable_name) @local .))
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
; named.py tells which of these name a method.
(array_creation_expression
  . (array_element_initializer) . (array_element_initializer . [(string) (encapsed_string)] @use .) .)
(argument [(string) (encapsed_string)] @use)
(array_element_initializer [(string) (encapsed_string)] @use . (#match? @use "@|::"))

(use_declaration) @statement
