; What C++ adds to c.scm.

[(using_declaration) (namespace_alias_definition)] @import
(namespace_definition) @namespace
(translation_unit [(class_specifier !body) (struct_specifier !body)] @namespace)
(declaration_list [(class_specifier !body) (struct_specifier !body)] @namespace)

(class_specifier name: (_) @name body: (_) @body) @definition.class @owner
(alias_declaration name: (_) @name type: (_) @type) @definition.class
(concept_definition name: (_) @name . (_) @body) @definition.class

; A constructor's initializers are part of its body.
(function_definition declarator: (_) @name @owner (field_initializer_list) @body body: (_) @_block)
  @definition.function
(function_definition declarator: (_) @name @owner (try_statement) @body) @definition.function
(declaration
  type: (_)? @type
  declarator: [(reference_declarator) (operator_cast)] @name @owner) @definition.function
(field_declaration type: (_) @type declarator: (_) @name @owner) @definition.function
(field_declaration type: (_) @type declarator: (_) @name default_value: (_) @value)
  @definition.field

(declaration
  type: (_) @type
  declarator: [
    (qualified_identifier) @name @owner
    ; In a function, `Type name(a)` makes a variable.
    (function_declarator declarator: (identifier) @name)
    (init_declarator
      declarator: [
        (reference_declarator (identifier) @name)
        (qualified_identifier) @name @owner
        (_ declarator: (qualified_identifier) @name @owner)
      ]
      value: (_) @value)
  ]) @definition.variable

(lambda_expression) @scope.function
[(for_range_loop) (catch_clause) (if_statement)] @scope

(parameter_declaration type: (_) @type declarator: (reference_declarator (identifier) @local))
(optional_parameter_declaration
  type: (_) @type
  declarator: [(identifier) @local (_ (identifier) @local)])
(variadic_declarator (identifier) @local)
(structured_binding_declarator (identifier) @local)
(for_range_loop
  type: (_) @type
  declarator: [(identifier) @local (_ (identifier) @local)]
  right: (_) @collection)
(type_parameter_declaration (type_identifier) @local.type)
(variadic_type_parameter_declaration (type_identifier) @local.type)
(optional_type_parameter_declaration name: (_) @local.type)

[
  (new_expression)
  (compound_literal_expression)
  (expression/qualified_identifier)
  (expression/template_function)
  (type_specifier/template_type)
  (type_specifier/qualified_identifier)
] @use
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @use)
(field_initializer . (_) @use)
(field_initializer) @implied
(parameter_declaration declarator: (abstract_function_declarator !declarator)) @implied
(declaration type: [(type_identifier) (template_type) (qualified_identifier)]) @implied
