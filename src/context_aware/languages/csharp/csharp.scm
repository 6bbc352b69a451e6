; The capture names are explained in docs/languages.md.

[(namespace_declaration name: (_) @package) (file_scoped_namespace_declaration name: (_) @package)]
(namespace_declaration) @namespace
(using_directive) @import

[
  (class_declaration name: (_) @name body: (_)? @body)
  (struct_declaration name: (_) @name body: (_)? @body)
  (interface_declaration name: (_) @name body: (_)? @body)
  (record_declaration name: (_) @name body: (_)? @body)
  (enum_declaration name: (_) @name body: (_)? @body)
  (delegate_declaration name: (_) @name)
] @definition.class

[
  (method_declaration returns: (_) @type name: (_) @name body: (_)? @body)
  (local_function_statement type: (_) @type name: (_) @name body: (_)? @body)
  (constructor_declaration name: (_) @name body: (_)? @body)
  (constructor_declaration name: (_) @name (constructor_initializer) @body body: (_) @_block)
  (destructor_declaration "~" @name body: (_)? @body)
  (operator_declaration type: (_) @type "operator" @name body: (_)? @body)
  (conversion_operator_declaration "operator" @name type: (_) @type body: (_)? @body)
  (indexer_declaration type: (_) @type "this" @name [(accessor_list) (arrow_expression_clause)] @body)
] @definition.function

[
  (property_declaration
    type: (_) @type
    name: (_) @name
    [(accessor_list) (arrow_expression_clause)] @body)
  (event_declaration type: (_) @type name: (_) @name accessors: (_)? @body)
] @definition.getter

[
  (field_declaration
    (variable_declaration type: (_) @type (variable_declarator name: (_) @name (expression)? @value)))
  (event_field_declaration
    (variable_declaration type: (_) @type (variable_declarator name: (_) @name (expression)? @value)))
] @definition.field
(enum_declaration
  name: (_) @type
  body: (_ (enum_member_declaration name: (_) @name value: (_)? @value) @definition.field))
(class_declaration
  (modifier) @_partial
  (parameter_list (parameter type: (_) @type name: (_) @attribute))
  (#eq? @_partial "partial"))
(record_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @definition.field))

[(lambda_expression) (anonymous_method_expression)] @scope.function
[
  (block)
  (for_statement)
  (foreach_statement)
  (catch_clause)
  (using_statement)
  (switch_section)
  (switch_expression_arm)
  (query_expression)
  (extension_declaration)
] @scope

(parameter type: (_)? @type name: (_) @local)
(parameter_list type: (_) @type name: (_) @local)
(receiver_parameter type: (_) @type name: (_) @local)
(implicit_parameter) @local
(local_declaration_statement
  (variable_declaration type: (_) @type (variable_declarator name: (_) @local (expression)? @value)))
(using_statement
  (variable_declaration type: (_) @type (variable_declarator name: (_) @local (expression)? @value)))
(for_statement
  (variable_declaration type: (_) @type (variable_declarator name: (_) @local (expression)? @value)))
(foreach_statement type: (_) @type left: (identifier) @local right: (_) @collection)
(catch_declaration type: (_) @type name: (_) @local)
(declaration_pattern type: (_) @type name: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)
(recursive_pattern type: (_)? @type name: (_) @local)
(argument [(lambda_expression parameters: (implicit_parameter)) (declaration_expression)]) @implied
(parenthesized_variable_designation name: (_) @local)
(from_clause name: (_) @local . (_) @collection)
(type_parameter name: (_) @local.type)

[
  (invocation_expression)
  (member_access_expression)
  (member_binding_expression)
  (object_creation_expression)
  (implicit_object_creation_expression)
  (constructor_initializer)
  (primary_constructor_base_type)
  (with_initializer)
  (lvalue_expression/identifier)
  (type/generic_name)
  (type/qualified_name)
] @use
(member_access_expression expression: (_) @use)
(base_list [(identifier) (generic_name) (qualified_name)] @use)
(initializer_expression (assignment_expression) @use)
(property_pattern_clause (subpattern) @use)
; A member may have the name of a type, so a type's plain name is marked as one.
(type/identifier) @use.type
[(nullable_type type: (identifier) @use.type) (array_type type: (identifier) @use.type)]
(nullable_type type: [(generic_name) (qualified_name)] @use)
(array_type type: [(generic_name) (qualified_name)] @use)
(attribute) @use
