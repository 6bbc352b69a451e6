; The capture names are explained in docs/languages.md.

(package_header (qualified_identifier) @package)
(import) @import

; A companion object is no definition: its members are used as those of its class.
[
  (class_declaration name: (identifier) @name [(class_body) (enum_class_body)]? @body)
  (object_declaration name: (identifier) @name (class_body)? @body)
  (type_alias type: (identifier) @name [(user_type) (nullable_type) (function_type)] @value)
] @definition.class

; `class CartSpec : StringSpec({ ... })`
(class_declaration
  name: (identifier) @name
  (delegation_specifiers
    (delegation_specifier
      (constructor_invocation (value_arguments (value_argument (lambda_literal))) @body)))
  .) @definition.class

(function_declaration
  [(user_type) (nullable_type) (parenthesized_type)]? @owner
  name: (identifier) @name
  [(user_type) (nullable_type)]? @type
  (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (block)? @body) @definition.function

(property_declaration
  [(user_type) (nullable_type) (parenthesized_type)]? @owner
  (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type)
  (expression)? @value
  [(property_delegate) (getter) (setter)]? @body) @definition.variable
(property_declaration
  [(user_type) (nullable_type) (parenthesized_type)]? @owner
  (variable_declaration . (identifier) @name .)
  (property_delegate) @value @body) @definition.variable
(class_parameter ["val" "var"] . (identifier) @name . (_) @type) @definition.variable
(enum_entry (identifier) @name (class_body)? @body) @definition.variable

[(block) (for_statement) (catch_block) (when_expression) (setter)] @scope
[(lambda_literal) (anonymous_function)] @scope.function
(lambda_literal) @implied
(object_literal (delegation_specifiers . (_) @type)? (class_body) @scope.object)

(parameter . (identifier) @local . (_) @type)
(class_parameter (identifier) @local . (type) @type)
(catch_block (identifier) @local . (_) @type)
(setter (identifier) @local)
(lambda_parameters (variable_declaration (identifier) @local (_)? @type))
(multi_variable_declaration (variable_declaration (identifier) @local))
(for_statement (variable_declaration (identifier) @local (_)? @type) . (_) @collection)
(when_subject (variable_declaration (identifier) @local) . (_) @value)
(type_parameter (identifier) @local.type (user_type)? @type)

(function_body (expression) @result)

[
  (call_expression)
  (infix_expression)
  (navigation_expression)
  (callable_reference)
  (constructor_invocation)
  (constructor_delegation_call)
  (user_type)
  (primary_expression/identifier)
] @use
((string_content) @_dollar . (string_content) @use (#eq? @_dollar "$"))
