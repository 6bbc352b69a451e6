; Added to javascript.scm. Of two matches of one name, the one with more captures is kept.

[
  (abstract_class_declaration name: (_) @name body: (_) @body)
  (interface_declaration name: (_) @name body: (_) @body)
  (enum_declaration name: (_) @name body: (_) @body)
  (type_alias_declaration name: (_) @name value: [(object_type) (intersection_type)] @body)
  (type_alias_declaration name: (_) @name value: (_) @value @type)
] @definition.class
(internal_module name: (identifier) @name body: (_) @body) @definition.namespace

(function_declaration name: (_) @name return_type: (_) @type body: (_) @body) @definition.function
(function_signature name: (_) @name return_type: (_)? @type) @definition.function
(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function return_type: (_) @type body: (_) @body @value)
    (function_expression return_type: (_) @type body: (_) @body)
  ]) @definition.function

(method_definition "get" name: (_) @name return_type: (_) @type body: (_) @body) @definition.getter
(method_definition name: (_) @name return_type: (_) @type body: (_) @body) @definition.method
(abstract_method_signature name: (_) @name return_type: (_)? @type) @definition.method
(class_body (method_signature name: (_) @name return_type: (_)? @type) @definition.method)
(public_field_definition
  name: (_) @name
  value: [
    (arrow_function return_type: (_)? @type body: (_) @body @value)
    (function_expression body: (_) @body)
  ]) @definition.method
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @definition.field
(required_parameter
  [(accessibility_modifier) "readonly"]
  pattern: (identifier) @attribute
  type: (_)? @type)

(interface_body [
  (method_signature name: (_) @name return_type: (_)? @type) @definition.method
  (property_signature name: (_) @name type: (_)? @type) @definition.field
])
(type_alias_declaration
  value: [
    (object_type [
      (method_signature name: (_) @name return_type: (_)? @type) @definition.method
      (property_signature name: (_) @name type: (_)? @type) @definition.field
    ])
    (intersection_type
      (object_type [
        (method_signature name: (_) @name return_type: (_)? @type) @definition.method
        (property_signature name: (_) @name type: (_)? @type) @definition.field
      ]))
  ])
(enum_body [
  (property_identifier) @name @definition.field
  (enum_assignment name: (_) @name value: (_) @value) @definition.field
])

(variable_declarator name: (identifier) @name type: (_) @type value: (_)? @value)
  @definition.variable

[(function_type) (constructor_type) (call_signature) (construct_signature) (method_signature)] @scope
(required_parameter pattern: (identifier) @local type: (_)? @type value: (_)? @default)
(optional_parameter pattern: (identifier) @local type: (_)? @type)
(required_parameter pattern: [(object_pattern) (array_pattern)] type: (_)) @implied
(variable_declarator
  type: (type_annotation (generic_type name: (_) @_type))
  value: [(arrow_function) (function_expression)]
  (#match? @_type "^(React[.])?(FC|FunctionComponent)$")) @implied
(type_parameter name: (_) @local.type constraint: (constraint (_) @type)?)

[(nested_type_identifier) (primary_type/type_identifier)] @use
(generic_type name: (type_identifier) @use)
