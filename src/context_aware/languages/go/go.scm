; The capture names are explained in docs/languages.md.

(package_clause (package_identifier) @package)
(import_spec) @import

(type_spec
  name: (_) @name
  type: [(struct_type (field_declaration_list) @body) (interface_type "{" @body)]) @definition.class
(type_spec name: (_) @name) @definition.class
(type_alias name: (_) @name type: (_) @value) @definition.class

(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  result: (_)? @type
  body: (_)? @body) @definition.function
(type_spec
  type: (interface_type (method_elem name: (_) @name result: (_)? @type) @definition.method))
(type_spec
  type: (struct_type
    (field_declaration_list
      [
        (field_declaration name: (_) @name type: (_) @type)
        (field_declaration
          !name
          type: [
            (type_identifier) @name
            (qualified_type name: (_) @name)
            (generic_type type: (type_identifier) @name)
          ] @type)
      ] @definition.field)))

[(var_spec name: (_) @name type: (_)? @type) (const_spec name: (identifier) @name type: (_)? @type)]
  @definition.variable
[
  (var_spec . name: (_) @name type: (_)? @type value: (expression_list . (_) @value))
  (const_spec . name: (identifier) @name type: (_)? @type value: (expression_list . (_) @value))
] @definition.variable

(func_literal body: (_) @body) @scope.function
[
  (block)
  (if_statement)
  (for_statement)
  (expression_switch_statement)
  (type_switch_statement)
  (expression_case)
  (type_case)
  (communication_case)
  (default_case)
  (function_type)
] @scope

(parameter_declaration name: (_) @local type: (_) @type)
(variadic_parameter_declaration name: (_) @local) @type
(type_parameter_declaration name: (_) @local.type)
(short_var_declaration left: (expression_list (identifier) @local))
(short_var_declaration
  left: (expression_list . (identifier) @local)
  right: (expression_list . (_) @value))
(range_clause left: (expression_list (identifier) @local) ":=")
(range_clause left: (expression_list (_) . (identifier) @local) ":=" right: (_) @collection)
(receive_statement left: (expression_list (identifier) @local) ":=")
(type_switch_statement alias: (expression_list (identifier) @local))
(type_switch_statement
  alias: (expression_list (identifier) @local)
  (type_case . type: (_) @type . (statement_list)) @within)

[
  (call_expression)
  (type_conversion_expression)
  (selector_expression)
  (qualified_type)
  (_simple_type/type_identifier)
  (_expression/identifier)
] @use
(composite_literal type: (type_identifier) @use)
(generic_type type: (type_identifier) @use)
(field_declaration !name type: (type_identifier) @use)
