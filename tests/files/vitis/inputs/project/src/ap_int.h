// Stands for Xilinx's header.
#error "a copy beside the source must give way to the header of rhls"
