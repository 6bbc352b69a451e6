; The capture names are explained in docs/languages.md.
; The grammar puts a function's body after its signature, and the steps of `a.b()` side by side.

[(library_import) (library_export) (part_directive) (part_of_directive)] @import

[
  (class_definition name: (_) @name body: (_) @body)
  (mixin_declaration (identifier) @name (class_body) @body)
  (enum_declaration name: (_) @name body: (_) @body)
  (extension_type_declaration name: (_) @name body: (_) @body)
  (type_alias (type_identifier) @name . ["=" (type_parameters) (formal_parameter_list)])
] @definition.class
(extension_declaration class: (type_identifier) @owner) @scope.owner

((method_signature (function_signature name: (_) @name @type)) @definition.function
  . (function_body) @body)
((method_signature
  [
    (setter_signature name: (_) @name)
    (operator_signature "operator" @name)
    (constructor_signature (identifier) @name @type . (formal_parameter_list))
    (factory_constructor_signature (identifier) @name @type . (formal_parameter_list))
  ]) @definition.function
  . (function_body) @body)
((method_signature (getter_signature name: (_) @name @type)) @definition.getter
  . (function_body) @body)
(declaration
  [
    (function_signature name: (_) @name @type)
    (setter_signature name: (_) @name)
    (operator_signature "operator" @name)
    (constructor_signature (identifier) @name @type . (formal_parameter_list))
    (constant_constructor_signature (identifier) @name @type . (formal_parameter_list))
    (factory_constructor_signature (identifier) @name @type . (formal_parameter_list))
    (redirecting_factory_constructor_signature (identifier) @name @type . (formal_parameter_list))
  ]
  (initializers)? @body) @definition.function
(declaration (getter_signature name: (_) @name @type)) @definition.getter
(program
  [(function_signature name: (_) @name @type) (setter_signature name: (_) @name)]
    @definition.function
  . (function_body)? @body)
(program (getter_signature name: (_) @name @type) @definition.getter . (function_body)? @body)
(lambda_expression parameters: (function_signature name: (_) @name @type) body: (_) @body)
  @definition.function

[
  (initialized_identifier . (identifier) @name @type)
  (static_final_declaration . (identifier) @name @type)
] @definition.variable
(enum_constant name: (_) @name) @definition.variable

(function_expression) @scope.function
[(block) (for_statement) (for_element)] @scope

(initialized_variable_definition name: (_) @local @type)
(formal_parameter (identifier) @local @type)
(for_loop_parts name: (_) @local @type value: (_) @collection)
(catch_parameters (identifier) @local)
(variable_pattern (identifier) @local @type)
(pattern_variable_declaration (_ (constant_pattern (identifier) @local)))
(type_parameter . (type_identifier) @local.type)

[
  (identifier)
  (identifier_dollar_escaped)
  (type_identifier)
  (this)
  (super)
  (new_expression)
  (const_object_expression)
  (cascade_section)
] @use
